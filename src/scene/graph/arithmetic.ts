// A graph's arithmetic on the host, for constants and vertices. kernels/graph/interpreter.wesl does it for hits.
// Where mathematics has no answer the result is 0, so that no NaN comes of it.

export type Lanes = { [lane: number]: number };

function power(base: number, exponent: number): number {
  const value = base ** exponent;
  return Number.isFinite(value) ? value : 0;
}

/** These treat each of the four lanes alike. */
export const LANEWISE = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => (b === 0 ? 0 : a / b),
  multiplyAdd: (a, b, c) => a * b + c,
  mix: (a, b, share) => a * (1 - share) + b * share,
  min: (a, b) => Math.min(a, b),
  max: (a, b) => Math.max(a, b),
  clamp: (a, low, high) => Math.min(Math.max(a, low), high),
  select: (no, yes, test) => (test === 0 ? no : yes),
  less: (a, b) => Number(a < b),
  equal: (a, b) => Number(a === b),
  floor: (a) => Math.floor(a),
  abs: (a) => Math.abs(a),
  sqrt: (a) => Math.sqrt(Math.max(a, 0)),
  power,
  exp: (a) => Math.exp(Math.min(a, 80)),
  log: (a) => Math.log(Math.max(a, 1e-35)),
  sin: (a) => Math.sin(a),
  atan2: (y, x) => (x === 0 && y === 0 ? 0 : Math.atan2(y + 0, x)),
} satisfies Record<string, (a: number, b: number, c: number) => number>;

/** Reads the four lanes from `at` on of each input, and writes those of `out`. */
export type VectorOperation = (out: Lanes, at: number, a: Lanes, b: Lanes, c: Lanes) => void;

export const ACROSS_LANES = {
  /** The first `c` lanes count. */
  dot(out, at, a, b, c) {
    let sum = 0;
    for (let lane = at; lane < at + c[at]; lane++) sum += a[lane] * b[lane];
    for (let lane = at; lane < at + 4; lane++) out[lane] = sum;
  },
  cross(out, at, a, b) {
    for (let lane = 0; lane < 3; lane++) {
      const [next, last] = [at + ((lane + 1) % 3), at + ((lane + 2) % 3)];
      out[at + lane] = a[next] * b[last] - a[last] * b[next];
    }
    out[at + 3] = 0;
  },
  /** The first `b` lanes count. */
  normalize(out, at, a, b) {
    let sum = 0;
    for (let lane = at; lane < at + b[at]; lane++) sum += a[lane] * a[lane];
    for (let lane = 0; lane < 4; lane++) out[at + lane] = sum > 0 && lane < b[at] ? a[at + lane] / Math.sqrt(sum) : 0;
  },
  /** `b` says which of `a`'s lanes each takes. */
  swizzle(out, at, a, b) {
    for (let lane = at; lane < at + 4; lane++) out[lane] = a[at + Math.min(Math.max(Math.floor(b[lane]), 0), 3)];
  },
} satisfies Record<string, VectorOperation>;

export type Arithmetic = keyof typeof LANEWISE | keyof typeof ACROSS_LANES;

/** Fills the first `length` lanes of `out`. */
export function calculate(op: Arithmetic, out: Lanes, length: number, [a, b = a, c = a]: Lanes[]): void {
  if (op in LANEWISE) {
    const lanewise: (a: number, b: number, c: number) => number = LANEWISE[op as keyof typeof LANEWISE];
    for (let lane = 0; lane < length; lane++) out[lane] = lanewise(a[lane], b[lane], c[lane]);
  } else {
    const operation: VectorOperation = ACROSS_LANES[op as keyof typeof ACROSS_LANES];
    for (let at = 0; at < length; at += 4) operation(out, at, a, b, c);
  }
}
