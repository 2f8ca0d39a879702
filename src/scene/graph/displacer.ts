// Displaces a scene's meshes: coarsely at first, for their bounds, and then as finely as the cameras need.
import { meshBounds } from '../bounds.ts';
import type { Material } from '../material.ts';
import { add, cross, length, scale, subtract, vectorAt } from '../matrix.ts';
import { sameItems } from '../same.ts';
import type { Instance, Mesh, Scene } from '../scene.ts';
import type { TextureImage } from '../texture.ts';
import type { Matrix4 } from '../vectors.ts';
import { densityOf, type Sight, sightOf, type Viewing } from './density.ts';
import type { Density } from './dice.ts';
import { displace } from './displace.ts';
import { type GraphNode, inOrder } from './graph.ts';
import { imagesOf } from './needs.ts';

/** Edges are a pixel long while that takes few triangles, and up to four while the budget lasts. */
const FEW_TRIANGLES = 2 ** 18;
const COARSEST_EDGE_PIXELS = 4;
export const TRIANGLE_BUDGET = 2 ** 21;
/** In a square whose side is the longest edge. */
const TRIANGLES_PER_SQUARE = 6;
/** Across a coarse mesh, and in all of a scene's together. */
const COARSE_EDGES = 64;
const COARSE_TRIANGLES = 2 ** 16;

/** A mesh with displacement. One that reads the world has one of these for each place. */
interface Subject {
  source: Mesh;
  offsets: (GraphNode | undefined)[];
  worldFromObject?: Matrix4;
  coarse?: Mesh;
  fine?: { key: string; mesh: Mesh };
}

const readsWorld = (root: GraphNode | undefined): boolean =>
  inOrder(root ? [root] : []).some(
    (node) => node.op === 'transform' || (node.op === 'geometry' && node.space === 'world'),
  );

/** How many triangles this density would give. */
function demandOf({ source, coarse = source, offsets }: Subject, density: Density): number {
  let demand = 0;
  for (const { positions, indices } of coarse.primitives.filter((_, at) => offsets[at])) {
    for (let first = 0; first < indices.length; first += 3) {
      const [a, b, c] = [0, 1, 2].map((corner) => vectorAt(positions, indices[first + corner]));
      demand += (length(cross(subtract(b, a), subtract(c, a))) / 2) * density(scale(add(add(a, b), c), 1 / 3)) ** 2;
    }
  }
  return TRIANGLES_PER_SQUARE * demand;
}

/** A displaced mesh keeps one shape while the shutter is open. */
const wearing = (instance: Instance, mesh: Mesh): Instance => ({
  ...instance,
  mesh,
  motion: instance.motion && { ...instance.motion, meshes: undefined },
});

export class Displacer {
  readonly #images = new WeakMap<TextureImage, Uint8Array | Uint16Array>();
  readonly #subjects = new WeakMap<Mesh, Subject[]>();
  readonly #ofCoarse = new WeakMap<Mesh, Subject>();

  async prepare(materials: readonly Material[]): Promise<void> {
    const images = imagesOf(inOrder(materials.flatMap(({ graph }) => graph?.displacement ?? [])));
    await Promise.all(
      images
        .filter((image) => !this.#images.has(image))
        .map(async (image) => this.#images.set(image, await image.decode())),
    );
  }

  coarse(scene: Scene): Scene {
    const subjects = scene.instances.map((instance) => this.#subjectOf(instance, scene.materials));
    const distinct = new Set(subjects.flatMap((subject) => subject ?? []));
    for (const subject of distinct) {
      const { min, max } = meshBounds(subject.source) ?? { min: [0, 0, 0], max: [0, 0, 0] };
      const density = COARSE_EDGES / (Math.hypot(...max.map((value, axis) => value - min[axis])) || 1);
      subject.coarse ??= this.#displace(subject, () => density, COARSE_TRIANGLES / distinct.size);
      this.#ofCoarse.set(subject.coarse, subject);
      // Only the places that are in use are kept, or an animation would fill the memory.
      this.#subjects.set(
        subject.source,
        (this.#subjects.get(subject.source) ?? []).filter((other) => distinct.has(other)),
      );
    }
    if (distinct.size === 0) return scene;
    return {
      ...scene,
      instances: scene.instances.map((instance, at) =>
        subjects[at]?.coarse ? wearing(instance, subjects[at].coarse) : instance,
      ),
    };
  }

  /** `scene` holds the meshes that `coarse` gave. */
  refine(scene: Scene, viewing: Viewing): Scene {
    const placements = new Map<Subject, Matrix4[]>();
    for (const { mesh, worldFromObject } of scene.instances) {
      const subject = this.#ofCoarse.get(mesh);
      if (subject) (placements.get(subject) ?? placements.set(subject, []).get(subject))?.push(worldFromObject);
    }
    const wishes = [...placements].flatMap(([subject, matrices]) => {
      const bounds = meshBounds(subject.coarse ?? subject.source);
      const sight: Sight | undefined = bounds && sightOf(bounds, matrices, viewing);
      return sight ? [{ subject, sight, demand: demandOf(subject, densityOf(sight, 1)) }] : [];
    });
    if (wishes.length === 0) return scene;
    const total = wishes.reduce((sum, { demand }) => sum + demand, 0) || 1;
    const wanted = Math.min(Math.max(Math.sqrt(total / FEW_TRIANGLES), 1), COARSEST_EDGE_PIXELS);
    const edgePixels = Math.max(wanted, Math.sqrt(total / TRIANGLE_BUDGET));
    for (const { subject, sight, demand } of wishes) {
      const share = Math.round((TRIANGLE_BUDGET * demand) / total);
      const key = JSON.stringify([sight, edgePixels, share]);
      if (subject.fine?.key !== key)
        subject.fine = { key, mesh: this.#displace(subject, densityOf(sight, edgePixels), share) };
    }
    const instances = scene.instances.map((instance) => {
      const fine = this.#ofCoarse.get(instance.mesh)?.fine;
      return fine ? wearing(instance, fine.mesh) : instance;
    });
    return { ...scene, instances };
  }

  #subjectOf({ mesh, worldFromObject: matrix }: Instance, materials: Material[]): Subject | undefined {
    const offsets = mesh.primitives.map(({ material, strands }) =>
      strands ? undefined : materials[material].graph?.displacement,
    );
    if (!offsets.some(Boolean)) return undefined;
    const known = this.#subjects.get(mesh) ?? [];
    const found = known.find(
      (other) => sameItems(other.offsets, offsets) && sameItems(other.worldFromObject ?? matrix, matrix),
    );
    if (found) return found;
    const subject = { source: mesh, offsets, worldFromObject: offsets.some(readsWorld) ? matrix : undefined };
    this.#subjects.set(mesh, [...known, subject]);
    return subject;
  }

  #displace({ source, offsets, worldFromObject }: Subject, density: Density, mostTriangles: number): Mesh {
    const moved = displace(source.primitives, {
      offsets,
      images: this.#images,
      worldFromObject,
      density,
      mostTriangles,
    });
    const primitives = source.primitives.map((primitive, at) =>
      primitive.strands ? primitive : { ...primitive, ...moved[at], shape: undefined },
    );
    return { ...source, primitives };
  }
}
