// Makes an asset's meshes from its prims' drawings, each once, and decides how finely they are subdivided.
import type { AssetMesh, AssetPrimitive, NodeState } from '../../../scene/asset.ts';
import { checkLimit, DEFAULT_LIMITS } from '../../../scene/limits.ts';
import type { Matrix4 } from '../../../scene/scene.ts';
import { levelsWithin } from '../../polygons/smooth-surface.ts';
import type { Moment } from '../compose/prim.ts';
import type { Drawing, Piece, Sketch } from './drawing.ts';
import type { Materials } from './materials.ts';
import { meshDrawing } from './mesh.ts';
import { ONLY_TILE } from './mesh-layout.ts';
import { type Place, REST, type Reading, whereIs } from './reading.ts';
import { SOLID_TYPE, solidSketch } from './solids.ts';
import { strandSketch } from './strands.ts';
import type { Volumes } from './volumes.ts';

const MOST_LEVELS = 4;
/** What subdivision may bring one mesh to, and add to all of them. */
const MESH_TRIANGLES = 250_000;
const ADDED_TRIANGLES = 4_000_000;

export type MeshState = Pick<NodeState, 'mesh'> & { primFromMesh?: Matrix4 };

export function isDrawn(typeName: string): boolean {
  return /^(Mesh|Points|BasisCurves|Volume)$/.test(typeName) || SOLID_TYPE.test(typeName);
}

function levelsOf({ smoothCorners }: Sketch, allowance: number): number {
  return smoothCorners ? Math.min(levelsWithin(smoothCorners, allowance), MOST_LEVELS) : 0;
}

export class Meshes {
  readonly #reading: Reading;
  readonly #materials: Materials;
  readonly #pieces: Map<string, Piece[]>;
  /** Of the meshes at rest. */
  readonly #sketches = new Map<string, Sketch>();
  readonly #meshes = new Map<string, AssetMesh>();
  #volumes?: Volumes;
  #triangles = 0;
  #allowance?: number;

  /** `pieces` outlasts the asset, so that its variants share what they have in common. */
  constructor(reading: Reading, materials: Materials, pieces: Map<string, Piece[]>) {
    this.#reading = reading;
    this.#materials = materials;
    this.#pieces = pieces;
  }

  /** Returns what the prim shows at any time. While that does not change, it is the same mesh. */
  async follow(place: Place): Promise<(at: Moment) => MeshState> {
    const { prim } = place;
    if (prim.typeName === 'Volume') {
      this.#volumes ??= new (await import('./volumes.ts')).Volumes(this.#reading, this.#materials.list);
      const volume = await this.#volumes.meshOf(place);
      return () => ({ mesh: volume });
    }
    const { materials, sketchAt } = await this.#drawingOf(place);
    const restTime = prim.at(REST);
    const rest = sketchAt(restTime);
    if (!this.#sketches.has(rest.key)) {
      this.#sketches.set(rest.key, rest);
      this.#triangles += rest.triangles;
      checkLimit('triangles', this.#triangles, this.#reading.limits, whereIs(prim));
    }
    const meshOf = (draw: (levels: number) => Piece[], sketch: Sketch): AssetMesh => {
      let primitives: AssetPrimitive[] | undefined;
      const read = (): AssetPrimitive[] =>
        draw(levelsOf(sketch, this.#settle())).map(([geometry, at]) => ({
          geometry,
          material: materials[at],
          place: prim.path,
        }));
      return {
        name: prim.name,
        get primitives() {
          primitives ??= read();
          return primitives;
        },
      };
    };
    const drawOnce = (levels: number): Piece[] => {
      const pieces = this.#pieces.get(`${levels} ${rest.key}`) ?? rest.draw(levels);
      this.#pieces.set(`${levels} ${rest.key}`, pieces);
      return pieces;
    };
    const mesh = this.#meshes.get(`${materials} ${rest.key}`) ?? meshOf(drawOnce, rest);
    this.#meshes.set(`${materials} ${rest.key}`, mesh);
    if (!restTime.used.some(({ varies }) => varies)) return () => ({ mesh, primFromMesh: rest.primFromPieces });
    let latest = { key: rest.key, mesh };
    return (at) => {
      const sketch = sketchAt(at.of(prim));
      const isRest = sketch.key === rest.key || at.timeCode === REST;
      if (!isRest && sketch.key !== latest.key) latest = { key: sketch.key, mesh: meshOf(sketch.draw, sketch) };
      return { mesh: isRest ? mesh : latest.mesh, primFromMesh: sketch.primFromPieces };
    };
  }

  async #drawingOf(place: Place): Promise<Drawing> {
    const { typeName } = place.prim;
    if (typeName === 'Mesh') return meshDrawing(place, this.#materials, this.#reading);
    const isSolid = SOLID_TYPE.test(typeName);
    const outfit = this.#materials.outfitOf(place, !isSolid);
    const materials = [await this.#materials.indexOf(outfit, ONLY_TILE)];
    return { materials, sketchAt: isSolid ? solidSketch : (at) => strandSketch(place, outfit, at, this.#reading) };
  }

  /** The triangles that one mesh may be subdivided to. It is asked for once every mesh is known. */
  #settle(): number {
    if (this.#allowance !== undefined) return this.#allowance;
    const room = Math.min(
      ADDED_TRIANGLES,
      (this.#reading.limits?.triangles ?? DEFAULT_LIMITS.triangles) - this.#triangles,
    );
    const added = (allowance: number): number =>
      [...this.#sketches.values()].reduce((sum, sketch) => {
        const levels = levelsOf(sketch, allowance);
        return levels > 0 ? sum + ((sketch.smoothCorners ?? 0) * 4 ** levels) / 2 - sketch.triangles : sum;
      }, 0);
    let allowance = MESH_TRIANGLES;
    while (allowance > 1 && added(allowance) > room) allowance /= 2;
    this.#allowance = allowance;
    return allowance;
  }
}
