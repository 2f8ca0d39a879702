// Finds the meshes that are one but for their materials, so that their triangles and trees are stored once.
import type { Material } from '../scene/material.ts';
import type { Instance, Keys, Mesh, Primitive } from '../scene/scene.ts';
import { elementCount, hasStrands } from '../scene/strands.ts';
import { strandFlags } from './bodies/strands.ts';
import { standInFor } from './shapes.ts';
import { type Backfaces, triangleFlags } from './triangle-sets.ts';

/** What can be stored as one mesh: all of a mesh's triangles, or one of its primitives of strands. */
export interface Form {
  /** Its primitives, in each set of materials that is worn. */
  bindings: Primitive[][];
  /** The TRIANGLE_ flags of each. */
  flags: number[];
  keys?: Keys<Primitive[]>;
  /** For a shape, the triangles that take the place of its stand-in where it cannot be an instance. */
  tessellated?: Primitive[];
  triangles: number;
  /** How many instances show it. */
  uses: number;
}

export interface Worn {
  form: Form;
  binding: number;
}

const identities = new WeakMap<object, number>();
let identityCount = 0;

function identityOf(thing: object | undefined): number {
  if (thing && !identities.has(thing)) identities.set(thing, ++identityCount);
  return thing ? (identities.get(thing) as number) : 0;
}

/** The same for primitives whose surfaces lie in the same places. */
export const shapeKey = ({ positions, indices, strands }: Primitive): string =>
  [positions, indices, strands].map(identityOf).join();

const arraysKey = (primitive: Primitive): string =>
  `${shapeKey(primitive)},${[primitive.normals, primitive.tangents, primitive.colors, ...primitive.uvs].map(identityOf)}`;

export class Wardrobe {
  readonly #materials: readonly Material[];
  readonly #backfaces: Backfaces;
  readonly #forms = new Map<string, { form: Form; bindings: Map<string, number> }>();
  readonly #still = new Map<Mesh, Worn[]>();

  constructor(materials: readonly Material[], backfaces: Backfaces) {
    this.#materials = materials;
    this.#backfaces = backfaces;
  }

  /** Call it once for each instance. */
  wornBy({ mesh, motion }: Instance): Worn[] {
    const worn = (!motion?.meshes && this.#still.get(mesh)) || this.#divide(mesh, motion?.meshes);
    if (!motion?.meshes) this.#still.set(mesh, worn);
    for (const { form } of worn) form.uses++;
    return worn;
  }

  #divide(mesh: Mesh, keys: Keys<Mesh> | undefined): Worn[] {
    const standIn = standInFor(mesh);
    if (standIn !== mesh) {
      const worn = this.#wear(standIn.primitives);
      worn.form.tessellated = mesh.primitives;
      return [worn];
    }
    const { primitives } = mesh;
    const slots = [...primitives.keys()];
    const groups = [
      slots.filter((slot) => !primitives[slot].strands && !primitives[slot].isVolume),
      ...slots
        .filter((slot) => hasStrands(primitives[slot]) && elementCount(primitives[slot].strands) > 0)
        .map((slot) => [slot]),
    ];
    return groups.flatMap((group) => {
      const pick = (from: Mesh): Primitive[] => group.map((slot) => from.primitives[slot]);
      const moves = keys?.some((key) =>
        group.some((slot) => shapeKey(key.primitives[slot]) !== shapeKey(primitives[slot])),
      );
      return group.length > 0 ? this.#wear(pick(mesh), moves ? keys?.map(pick) : undefined) : [];
    });
  }

  #wear(primitives: Primitive[], keys?: Keys<Primitive[]>): Worn {
    const materialOf = (primitive: Primitive): Material => this.#materials[primitive.material];
    const flags = primitives.map((primitive) => triangleFlags(primitive, materialOf(primitive), this.#backfaces));
    const [first] = primitives;
    const traits = [...flags, hasStrands(first) && strandFlags(first, materialOf(first))];
    const key = [...traits, ...[...primitives, ...(keys?.flat() ?? [])].map(arraysKey)].join(' ');
    const triangles = primitives.reduce((sum, { indices }) => sum + indices.length / 3, 0);
    const known = this.#forms.get(key) ?? {
      form: { bindings: [], flags, keys, triangles, uses: 0 } as Form,
      bindings: new Map(),
    };
    const outfit = primitives.map(({ material }) => material).join();
    if (!known.bindings.has(outfit)) known.bindings.set(outfit, known.form.bindings.push(primitives) - 1);
    this.#forms.set(key, known);
    return { form: known.form, binding: known.bindings.get(outfit) };
  }
}
