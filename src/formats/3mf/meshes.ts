// An object's mesh, in one primitive for each material that its triangles have.
import type { AssetMesh, AssetPrimitive } from '../../scene/asset.ts';
import { checkVertexLimit } from '../../scene/limits.ts';
import type { Material } from '../../scene/material.ts';
import type { Rgb } from '../../scene/scene.ts';
import type { Geometry } from '../../scene/vertices.ts';
import { type CornerAttribute, piecesOf, pointsFrom } from '../shared/corner-mesh.ts';
import type { Images } from '../shared/images.ts';
import { cached } from '../shared/report.ts';
import { hexOf, materialOf, PLAIN_SHADING } from '../shared/shading.ts';
import { childOf, type XmlElement } from '../shared/xml.ts';
import type { Part } from './part.ts';
import { type Group, openTexture, readGroup } from './properties.ts';
import { COLUMNS } from './rows.ts';

const WIDTH = COLUMNS.triangle.length;
const [PID, P1] = [3, 4];

/** What the triangles of one primitive share. */
interface Slot {
  group?: Group;
  entry: number;
}

function readCorners(rows: Float64Array, pointCount: number, object: XmlElement, part: Part): Uint32Array {
  return new Uint32Array((3 * rows.length) / WIDTH).map((_, corner) => {
    const point = rows[WIDTH * Math.floor(corner / 3) + (corner % 3)];
    if (point >= 0 && point < pointCount) return point;
    throw part.fault(
      object,
      `index ${point} of triangle ${Math.floor(corner / 3)} is out of range for ${pointCount} vertices`,
    );
  });
}

/** Each triangle's slot, and each corner's entry in the group of that slot. */
function readProperties(rows: Float64Array, object: XmlElement, part: Part, groupOf: (id: number) => Group) {
  const faceSlots = new Uint32Array(rows.length / WIDTH);
  const entries = new Uint32Array(3 * faceSlots.length);
  const slots: Slot[] = [{ entry: 0 }];
  const slotsOf = cached((group: Group) => cached((entry: number) => slots.push({ group, entry }) - 1));
  const [objectId, objectEntry] = [Number(object.attributes.pid), Number(object.attributes.pindex ?? 0)];
  for (let face = 0, at = 0; face < faceSlots.length; face++, at += WIDTH) {
    const hasOwn = !Number.isNaN(rows[at + P1]);
    const id = Number.isNaN(rows[at + PID]) ? objectId : rows[at + PID];
    if (Number.isNaN(id)) continue;
    const group = groupOf(id);
    const first = hasOwn ? rows[at + P1] : id === objectId ? objectEntry : 0;
    for (let corner = 0; corner < 3; corner++) {
      const entry = hasOwn && !group.names && !Number.isNaN(rows[at + P1 + corner]) ? rows[at + P1 + corner] : first;
      if (!(entry >= 0 && entry < group.count)) {
        throw part.fault(
          object,
          `property ${entry} of triangle ${face} is out of range for the ${group.count} of group ${id}`,
        );
      }
      entries[3 * face + corner] = entry;
    }
    faceSlots[face] = slotsOf(group)(group.names || group.finishes.length > 1 ? entries[3 * face] : 0);
  }
  return { slots, faceSlots, entries };
}

/** For each corner, the `size` numbers that its group holds for it. */
function spread(
  { slots, faceSlots, entries }: ReturnType<typeof readProperties>,
  size: number,
  valuesOf: (group: Group) => ArrayLike<number> | undefined,
): CornerAttribute | undefined {
  const lists = slots.map(({ group }) => group && valuesOf(group));
  if (!lists.some(Boolean)) return undefined;
  const values = new Float32Array(size * entries.length);
  for (let corner = 0; corner < entries.length; corner++) {
    const list = lists[faceSlots[Math.floor(corner / 3)]];
    for (let at = 0; list && at < size; at++)
      values[size * corner + at] = at < 3 ? list[size * entries[corner] + at] : 1;
  }
  return { values, stride: size };
}

export class Meshes {
  readonly materials: Material[] = [];
  readonly #images: Images;
  readonly #groups = new Map<XmlElement, Group>();
  readonly #indices = cached((_: Group | undefined) => new Map<string, number>());

  constructor(images: Images) {
    this.#images = images;
  }

  /** `painter` is the object whose property the triangles have by default. */
  async read(object: XmlElement, painter: XmlElement, name: string, part: Part): Promise<AssetMesh | undefined> {
    const { report } = part;
    const mesh = childOf(object, 'mesh');
    if (!mesh) return undefined;
    const vertices = part.rows(childOf(mesh, 'vertices'), 'vertex');
    const rows = part.rows(childOf(mesh, 'triangles'), 'triangle');
    report.add('triangles', rows.length / WIDTH);
    checkVertexLimit(vertices.length / 3, report.options.limits, { file: report.file });
    const groupOf = cached((id: number): Group => {
      const element = part.resource(id, object);
      const group = this.#groups.get(element) ?? readGroup(element, part);
      this.#groups.set(element, group);
      return group;
    });
    const properties = readProperties(rows, painter, part, groupOf);
    const polygons = {
      points: pointsFrom(vertices, 3, [0, 0, 0]),
      cornerPoints: readCorners(rows, vertices.length / 3, object, part),
      faceSlots: properties.faceSlots,
      uvs: [spread(properties, 2, ({ texture }) => texture?.uvs)],
      colors: spread(properties, 4, ({ colors, names }) => (names ? undefined : colors)),
    };
    const primitives: AssetPrimitive[] = [];
    for (const { slot, geometry } of piecesOf(polygons, report.options.smooth, (problem) =>
      report.warn(name, problem),
    )) {
      primitives.push(await this.#dress(geometry, properties.slots[slot], report.file));
    }
    return { name, primitives };
  }

  async #dress(geometry: Geometry, { group, entry }: Slot, file: string): Promise<AssetPrimitive> {
    const painted = group?.colors && !group.names ? geometry.colors : undefined;
    const varies = painted?.some((value, at) => value !== painted[at % 4]);
    const flat = varies ? undefined : (painted ?? group?.colors?.subarray(4 * entry));
    const [red = 1, green = 1, blue = 1, alpha = 1] = flat?.subarray(0, 4) ?? [];
    // Writers make a group for each face, so plain colours are shared between groups.
    const isPlain = flat && painted && group?.finishes.length === 0;
    const indices = this.#indices(isPlain ? undefined : group);
    const key = group ? `${entry} ${red} ${green} ${blue}` : '';
    if (!indices.has(key)) {
      const texture = group && (await openTexture(group, this.#images, file));
      const name = group?.names?.[entry] || (isPlain ? hexOf([red, green, blue]) : `material ${this.materials.length}`);
      // Some CAD programs write an alpha of 0 for every colour.
      const values = {
        name,
        baseColor: [red, green, blue] as Rgb,
        alpha: alpha || 1,
        ...(group?.finishes[entry] ?? group?.finishes[0]),
      };
      const material = materialOf(group ? { values, maps: {} } : PLAIN_SHADING);
      indices.set(key, this.materials.push(texture ? { ...material, textures: { baseColor: texture } } : material) - 1);
    }
    const uvs = group?.texture ? geometry.uvs : [];
    return { geometry: { ...geometry, uvs, colors: varies ? painted : undefined }, material: indices.get(key) ?? 0 };
  }
}
