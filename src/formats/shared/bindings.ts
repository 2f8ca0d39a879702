import type { Influences } from '../../scene/asset.ts';
import { NumberList } from './numbers.ts';

/** A point keeps its strongest. */
const MOST_JOINTS = 16;

/** Which joints move which points of a mesh, gathered in any order. */
export class Bindings {
  readonly #counts: Uint32Array;
  readonly #pairs = new NumberList(Uint32Array);
  readonly #weights = new NumberList(Float32Array);
  #table?: { size: number; joints: Uint32Array; weights: Float32Array };

  constructor(pointCount: number) {
    this.#counts = new Uint32Array(pointCount);
  }

  /** Tools leave entries for points that have since been deleted. Those are passed over. */
  add(point: number, joint: number, weight: number): void {
    if (this.#counts[point] === undefined || !(weight > 0 && weight < 1e30)) return;
    this.#counts[point]++;
    this.#pairs.push(point);
    this.#pairs.push(joint);
    this.#weights.push(weight);
  }

  /** For vertices made from these points, once all is added. One that no joint moves follows joint 0. */
  of(vertexPoints: Uint32Array): Influences {
    this.#table ??= this.#tabulate();
    const { size, joints, weights } = this.#table;
    const from = (at: number): number => size * vertexPoints[Math.floor(at / size)] + (at % size);
    return {
      joints: new Uint32Array(size * vertexPoints.length).map((_, at) => joints[from(at)]),
      weights: new Float32Array(size * vertexPoints.length).map((_, at) => weights[from(at)]),
    };
  }

  #tabulate(): { size: number; joints: Uint32Array; weights: Float32Array } {
    const size = this.#counts.reduce((most, count) => Math.max(most, Math.min(count, MOST_JOINTS)), 1);
    const [joints, weights] = [
      new Uint32Array(size * this.#counts.length),
      new Float32Array(size * this.#counts.length),
    ];
    for (let entry = 0; entry < this.#weights.length; entry++) {
      const first = size * this.#pairs.values[2 * entry];
      let weakest = first;
      for (let at = first + 1; at < first + size; at++) if (weights[at] < weights[weakest]) weakest = at;
      if (weights[weakest] > this.#weights.values[entry]) continue;
      weights[weakest] = this.#weights.values[entry];
      joints[weakest] = this.#pairs.values[2 * entry + 1];
    }
    return { size, joints, weights };
  }
}
