// Runs a shader graph's program. The `graphs` section of the `materials` arena holds, in rows:
//   for each material   where its three programs start: for the BSDF, for alpha and for emission
//   program             where its steps end, where its outputs end
//   step                operation + 256 kind + 65536 register, three operands
//   output              operand, slot, least and greatest value
// An operand is a register, or else the row of a constant. scene/graph/arithmetic.ts does the same on the host.
import package::geometry::surface::{Surface, surfaceAt, SurfacePoint, surfaceUv};
import package::graph::noise::{NOISE_3D, NOISE_VECTOR, cellValues, perlinNoise, worleyNoise};
import package::graph::quantities::{surfaceQuantity, transformDirection};
import package::materials::normals::meshFrame;
import package::materials::record::{GRAPHS_SECTION, materials, sectionRow};
import package::textures::image::sampleImage;

// What any graph of the scene has.
override HAS_SURFACE_GRAPHS: bool = false;
override HAS_ALPHA_GRAPHS: bool = false;
override HAS_EMISSION_GRAPHS: bool = false;
override HAS_GRAPH_IMAGES: bool = false;
override HAS_GRAPH_PERLIN: bool = false;
override HAS_GRAPH_WORLEY: bool = false;

const GRAPH_REGISTERS = 48u;

const OP_ADD = 0u;
const OP_SUBTRACT = 1u;
const OP_MULTIPLY = 2u;
const OP_DIVIDE = 3u;
const OP_MULTIPLY_ADD = 4u;
const OP_MIX = 5u;
const OP_MIN = 6u;
const OP_MAX = 7u;
const OP_CLAMP = 8u;
const OP_SELECT = 9u;
const OP_LESS = 10u;
const OP_EQUAL = 11u;
const OP_FLOOR = 12u;
const OP_ABS = 13u;
const OP_SQRT = 14u;
const OP_POWER = 15u;
const OP_EXP = 16u;
const OP_LOG = 17u;
const OP_SIN = 18u;
const OP_ATAN2 = 19u;
const OP_DOT = 20u;
const OP_CROSS = 21u;
const OP_NORMALIZE = 22u;
const OP_SWIZZLE = 23u;
const OP_UV = 24u;
const OP_GEOMETRY = 25u;
const OP_TRANSFORM = 26u;
const OP_FROM_TANGENT_SPACE = 27u;
const OP_IMAGE = 28u;
const OP_PERLIN = 29u;
const OP_CELL = 30u;
const OP_WORLEY = 31u;

var<private> graphRegisters: array<vec4f, GRAPH_REGISTERS>;

fn graphPrograms(material: u32) -> vec4u { return materials[sectionRow(GRAPHS_SECTION) + material]; }

fn operandValue(operand: u32) -> vec4f {
  if (operand < GRAPH_REGISTERS) { return graphRegisters[operand]; }
  return bitcast<vec4f>(materials[operand]);
}

fn flag(test: vec4<bool>) -> vec4f { return select(vec4f(0.0), vec4f(1.0), test); }
fn firstLanes(value: vec4f, count: vec4f) -> vec4f { return select(vec4f(0.0), value, vec4f(0.0, 1.0, 2.0, 3.0) < count); }
fn toUnit(value: vec4f) -> vec4f { return value * inverseSqrt(max(dot(value, value), 1e-37)); }

// A negative base has a power only if the exponent is whole.
fn graphPower(base: vec4f, exponent: vec4f) -> vec4f {
  let zero = vec4f(0.0);
  let size = exp2(clamp(exponent * log2(max(abs(base), vec4f(1e-37))), vec4f(-126.0), vec4f(126.0)));
  let parity = exponent - 2.0 * floor(0.5 * exponent);
  let signs = select(vec4f(1.0), flag(parity == zero) - flag(parity == vec4f(1.0)), base < zero);
  return select(size * signs, flag(exponent == zero), base == zero);
}

fn runGraph(program: u32, surface: Surface, woWorld: vec3f) {
  const isRare = true;
  let zero = vec4f(0.0);
  let end = materials[program].x;
  for (var row = program + 1u; row < end; row++) {
    let words = materials[row];
    let kind = (words.x >> 8u) & 255u;
    let a = operandValue(words.y);
    let b = operandValue(words.z);
    var result = zero;
    switch (words.x & 255u) {
      case OP_ADD: { result = a + b; }
      case OP_SUBTRACT: { result = a - b; }
      case OP_MULTIPLY: { result = a * b; }
      case OP_DIVIDE: { result = select(a / select(b, vec4f(1.0), b == zero), zero, b == zero); }
      case OP_MULTIPLY_ADD: { result = a * b + operandValue(words.w); }
      case OP_MIX: {
        let share = operandValue(words.w);
        result = a * (1.0 - share) + b * share;
      }
      case OP_MIN: { result = min(a, b); }
      case OP_MAX: { result = max(a, b); }
      case OP_CLAMP: { result = min(max(a, b), operandValue(words.w)); }
      case OP_SELECT: { result = select(b, a, operandValue(words.w) == zero); }
      case OP_LESS: { result = flag(a < b); }
      case OP_EQUAL: { result = flag(a == b); }
      case OP_FLOOR: { result = floor(a); }
      case OP_ABS: { result = abs(a); }
      case OP_SQRT: { result = sqrt(max(a, zero)); }
      case OP_POWER: { result = graphPower(a, b); }
      case OP_EXP: { result = exp(clamp(a, vec4f(-87.0), vec4f(80.0))); }
      case OP_LOG: { result = log(max(a, vec4f(1e-35))); }
      // A GPU's sine is only good within half a turn of 0.
      case OP_SIN: { result = sin(a - 6.283185307 * floor(a * 0.159154943 + 0.5)); }
      case OP_ATAN2: { result = atan2(select(a, vec4f(1e-30), a == zero), select(b, vec4f(1e-20), b == zero)); }
      case OP_DOT: { result = vec4f(dot(firstLanes(a * b, operandValue(words.w)), vec4f(1.0))); }
      case OP_CROSS: { result = vec4f(cross(a.xyz, b.xyz), 0.0); }
      case OP_NORMALIZE: { result = toUnit(firstLanes(a, b)); }
      case OP_SWIZZLE: {
        result = select(select(a.wwww, a.zzzz, b < vec4f(3.0)), select(a.yyyy, a.xxxx, b < vec4f(1.0)), b < vec4f(2.0));
      }
      case OP_UV: { result = vec4f(surfaceUv(surface.point, kind), 0.0, 0.0); }
      // Its operand takes the position back from the recentred world.
      case OP_GEOMETRY: { result = surfaceQuantity(surface, woWorld, kind) + a; }
      case OP_TRANSFORM: { result = vec4f(transformDirection(surface.point.hit.y, kind, a.xyz), 0.0); }
      case OP_FROM_TANGENT_SPACE: {
        let frame = meshFrame(surface);
        result = toUnit(vec4f(frame.tangent * a.x + frame.bitangent * a.y + surface.normalWorld * a.z, 0.0));
      }
      // The wrapping of a number that is not finite could read outside the image.
      case OP_IMAGE: {
        if (HAS_GRAPH_IMAGES && b.x != 0.0) { result = sampleImage(materials[words.w], select(zero, a, abs(a) < vec4f(1e9)).xy); }
      }
      case OP_PERLIN: { if (HAS_GRAPH_PERLIN) { result = perlinNoise(kind, a, b, words.w); } }
      case OP_CELL: { result = cellValues(floor(a), (kind & NOISE_3D) != 0u, (kind & NOISE_VECTOR) != 0u); }
      default: { if (HAS_GRAPH_WORLEY) { result = worleyNoise(kind, a, b.x); } }
    }
    graphRegisters[words.x >> 16u] = result;
  }
}

// After `runGraph`. What is not a number becomes the least value.
fn outputValue(output: vec4u) -> vec4f {
  let value = operandValue(output.x);
  let least = vec4f(bitcast<f32>(output.z));
  return min(select(least, value, value > least), vec4f(bitcast<f32>(output.w)));
}

// The one output of a program for alpha or emission.
fn graphValue(program: u32, point: SurfacePoint, woWorld: vec3f) -> vec4f {
  const isRare = true;
  @if(CPU) const isSerial = true;
  runGraph(program, surfaceAt(point.hit.y, point.hit.x, bitcast<vec2f>(point.hit.zw)), woWorld);
  return outputValue(materials[materials[program].x]);
}
