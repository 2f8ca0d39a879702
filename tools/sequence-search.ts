// Prints `FLIPS` for src/pack/sequence.ts. Bit after bit, a beam search lowers the variance that an Owen-scrambled net
// leaves in a function whose detail halves with each binary digit, as that of an edge does.
import { pointOfBit } from '../src/pack/sequence.ts';

const BITS = 13;
const BEAM = 150;
const MOST_TRIED = 512;
/** How much a picture varies with each number of the source, the scattering and the light. */
const WEIGHTS = [
  [0.5, 0.5, 0.05, 0.05],
  [0.4, 0.4, 0.2, 0.05],
  [0.2, 0.8, 0.15, 0.15],
];
/** Light samples and scattering are added and hardly multiplied, so they matter less to each other. */
const WITH_SCATTERING = 0.05;

/** By its number of leading zero digits, how much a coordinate adds to the variance. */
const shareOf = (digits: number): number => (digits === 0 ? 2 : 2 - 3 * 2 ** -(31 - Math.clz32(digits & -digits)));

/** For each of the sequence's first points, the product of its coordinates' shares. */
function productsOf(weights: number[]): Float64Array {
  const bits = Array.from({ length: BITS }, (_, bit) => pointOfBit(bit));
  return Float64Array.from({ length: 2 ** BITS }, (_, index) =>
    weights.reduce((product, weight, axis) => {
      const digits = bits.reduce((sum, point, bit) => sum ^ ((index >> bit) & 1 && point[axis]), 0);
      return product * (1 + weight * shareOf(digits));
    }, 1),
  );
}

interface Candidate {
  flips: number[];
  /** Which point each index gives. */
  order: number[];
  sum: number;
  cost: number;
}

/** `others` has, for each index, the product for the dimensions that are settled. */
function search(others: Float64Array, own: Float64Array): Candidate {
  let beam: Candidate[] = [{ flips: [], order: [0], sum: (others[0] - 1) * (own[0] - 1), cost: 0 }];
  for (let size = 1; size < 2 ** BITS; size *= 2) {
    const tried = beam.flatMap((from) =>
      Array.from({ length: Math.min(size, MOST_TRIED) }, (_, number) => {
        const flip = (number * 0x9e5) % size;
        let { sum } = from;
        for (let at = 0; at < size; at++) sum += (others[size + at] - 1) * (own[size + (from.order[at] ^ flip)] - 1);
        return { from, flip, sum, cost: from.cost + Math.log(sum) };
      }),
    );
    beam = tried
      .sort((a, b) => a.cost - b.cost)
      .slice(0, BEAM)
      .map(({ from: { flips, order }, flip, sum, cost }) => ({
        flips: [...flips, flip],
        order: [...order, ...order.map((point) => size + (point ^ flip))],
        sum,
        cost,
      }));
  }
  return beam[0];
}

const [source, scattering, light] = WEIGHTS.map(productsOf);
const second = search(source, scattering);
const both = source.map((product, at) => product * (1 + WITH_SCATTERING * (scattering[second.order[at]] - 1)));
console.log(JSON.stringify([[], second.flips, search(both, light).flips]));
