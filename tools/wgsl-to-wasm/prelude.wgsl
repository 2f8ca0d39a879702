// Built-in functions in terms of simpler ones. One that takes and gives vec4f serves every size, f32 included.
// The arithmetic is never reordered, so adding and subtracting 1.5 x 2²³ rounds to an integer.

fn inverseSqrt(x: vec4f) -> vec4f { return 1.0 / sqrt(x); }
fn fract(x: vec4f) -> vec4f { return x - floor(x); }
fn fma(a: vec4f, b: vec4f, c: vec4f) -> vec4f { return a * b + c; }
fn mix(a: vec4f, b: vec4f, t: vec4f) -> vec4f { return a * (1.0 - t) + b * t; }
fn step(edge: vec4f, x: vec4f) -> vec4f { return vec4f(edge <= x); }
fn sign(x: vec4f) -> vec4f { return vec4f(x > vec4f(0.0)) - vec4f(x < vec4f(0.0)); }
fn radians(x: vec4f) -> vec4f { return x * 0.017453292519943295; }

fn smoothstep(low: vec4f, high: vec4f, x: vec4f) -> vec4f {
  let t = saturate((x - low) / (high - low));
  return t * t * (3.0 - 2.0 * t);
}

fn exp2(x: vec4f) -> vec4f {
  let bounded = clamp(x, vec4f(-125.0), vec4f(127.99));
  let shifted = bounded + 12582912.0;
  let f = bounded - (shifted - 12582912.0);
  let f2 = f * f;
  // Taylor's series of 2^f, to |f| = 1/2.
  let high = (0.009618129108 + f * 0.001333355815) + f2 * (0.000154035304 + f * 0.000015252734);
  let p = (1.0 + f * 0.693147180560) + f2 * ((0.240226506959 + f * 0.055504108665) + f2 * high);
  let scaled = bitcast<vec4f>(bitcast<vec4u>(p) + (bitcast<vec4u>(shifted) << vec4u(23u)));
  return select(scaled, vec4f(0.0), x < vec4f(-125.0));
}

fn exp(x: vec4f) -> vec4f { return exp2(x * 1.4426950408889634); }

fn log2(x: vec4f) -> vec4f {
  // x = m 2^exponent with m between 1/√2 and √2, and log m = 2 artanh s.
  let exponent = (bitcast<vec4i>(x) - 0x3f3504f3) >> vec4u(23u);
  let m = bitcast<vec4f>(bitcast<vec4i>(x) - (exponent << vec4u(23u)));
  let s = (m - 1.0) / (m + 1.0);
  let s2 = s * s;
  return vec4f(exponent) + s * (2.885390081778 + s2 * (0.961796693926 + s2 * (0.577078016356 + s2 * 0.4321)));
}

fn log(x: vec4f) -> vec4f { return log2(x) * 0.6931471805599453; }
fn pow(x: vec4f, y: vec4f) -> vec4f { return select(exp2(y * log2(x)), vec4f(0.0), x == vec4f(0.0)); }

// sin(x - turns π), with the sign flipped where the last bit of `parity` is set.
fn reducedSine(x: vec4f, turns: vec4f, parity: vec4f) -> vec4f {
  let r = (x - turns * 3.140625) - turns * 0.000967653589793;
  let r2 = r * r;
  let r4 = r2 * r2;
  let series = (-1.0 / 6.0 + r2 * (1.0 / 120.0)) + r4 * ((-1.0 / 5040.0 + r2 * (1.0 / 362880.0)) - r4 * 2.47e-8);
  return bitcast<vec4f>(bitcast<vec4u>(r + r * r2 * series) ^ (bitcast<vec4u>(parity) << vec4u(31u)));
}

fn sin(x: vec4f) -> vec4f {
  let shifted = x * 0.3183098861837907 + 12582912.0;
  return reducedSine(x, shifted - 12582912.0, shifted);
}

fn cos(x: vec4f) -> vec4f {
  let shifted = (x * 0.3183098861837907 + 0.5) + 12582912.0;
  return reducedSine(x, (shifted - 12582912.0) - 0.5, shifted);
}

fn tan(x: vec4f) -> vec4f { return sin(x) / cos(x); }

// Abramowitz and Stegun, 4.4.49.
fn atan2(y: vec4f, x: vec4f) -> vec4f {
  let t = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), vec4f(1e-37));
  let t2 = t * t;
  let t4 = t2 * t2;
  let low = (-0.3333314528 + t2 * 0.1999355085) + t4 * (-0.1420889944 + t2 * 0.1065626393);
  let high = (-0.0752896400 + t2 * 0.0429096138) + t4 * (-0.0161657367 + t2 * 0.0028662257);
  let octant = t + t * t2 * (low + t4 * t4 * high);
  let quadrant = select(octant, 1.5707963267948966 - octant, abs(y) > abs(x));
  let half = select(quadrant, 3.141592653589793 - quadrant, x < vec4f(0.0));
  return bitcast<vec4f>(bitcast<vec4u>(half) | (bitcast<vec4u>(y) & vec4u(0x80000000u)));
}

fn atan(x: vec4f) -> vec4f { return atan2(x, vec4f(1.0)); }

// Abramowitz and Stegun, 4.4.46.
fn acos(x: vec4f) -> vec4f {
  let a = min(abs(x), vec4f(1.0));
  let a2 = a * a;
  let low = (1.5707963050 - a * 0.2145988016) + a2 * (0.0889789874 - a * 0.0501743046);
  let high = (0.0308918810 - a * 0.0170881256) + a2 * (0.0066700901 - a * 0.0012624911);
  let angle = sqrt(1.0 - a) * (low + a2 * a2 * high);
  return select(angle, 3.141592653589793 - angle, x < vec4f(0.0));
}

fn asin(x: vec4f) -> vec4f { return 1.5707963267948966 - acos(x); }

fn unpack2x16float(word: u32) -> vec2f {
  let halves = vec2u(word << 16u, word);
  let size = bitcast<vec2f>((halves & vec2u(0x7fff0000u)) >> vec2u(3u)) * 0x1p112f;
  return bitcast<vec2f>(bitcast<vec2u>(size) | (halves & vec2u(0x80000000u)));
}

fn pack2x16float(v: vec2f) -> u32 {
  let size = min(abs(v), vec2f(65504.0));
  let bits = bitcast<vec2u>(size);
  let normal = (bits - 0x37fff001u + ((bits >> vec2u(13u)) & vec2u(1u))) >> vec2u(13u);
  let subnormal = bitcast<vec2u>(size + 0.5) - 0x3f000000u;
  let halves = select(normal, subnormal, size < vec2f(0x1p-14f)) | ((bitcast<vec2u>(v) >> vec2u(16u)) & vec2u(0x8000u));
  return halves.x | (halves.y << 16u);
}

fn pack4x8unorm(v: vec4f) -> u32 {
  let bytes = vec4i(saturate(v) * 255.0 + 0.5);
  return u32(bytes.x | (bytes.y << 8u) | (bytes.z << 16u) | (bytes.w << 24u));
}

fn pack2x16unorm(v: vec2f) -> u32 {
  let halves = vec2i(saturate(v) * 65535.0 + 0.5);
  return u32(halves.x | (halves.y << 16u));
}

fn pack2x16snorm(v: vec2f) -> u32 {
  let halves = vec2i(floor(clamp(v, vec2f(-1.0), vec2f(1.0)) * 32767.0 + 0.5));
  return u32((halves.x & 0xffff) | (halves.y << 16u));
}
