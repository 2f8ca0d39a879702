// Writes a primitive's vertices anew, split where its map's UVs or tangents part.
import { linearFromSrgb } from '../../job/color.ts';
import { invert, length, normalize, transformDirection, transformPoint, vectorAt } from '../../scene/matrix.ts';
import type { Matrix4, Vec3 } from '../../scene/scene.ts';
import { gather } from '../../scene/vertices.ts';
import { writeTaps } from '../seams.ts';
import { type Column, splitVertices } from '../topology.ts';
import type { Attribute, GltfFile, Values } from './file.ts';
import type { Berth } from './host.ts';
import type { Maps } from './wiring.ts';

/** What a baked primitive gets. */
export interface Additions {
  /** The number of the UV set to add. */
  uvSet?: number;
  atlases: number;
  takesTangents: boolean;
  losesColor: boolean;
  /** For its vertices' colours. */
  maps?: Maps;
}

function gathered({ values, size, normalized }: Attribute, sources: Uint32Array): Attribute {
  const copy = new (values.constructor as new (length: number) => Values)(size * sources.length);
  for (let vertex = 0, to = 0; vertex < sources.length; vertex++) {
    for (let from = size * sources[vertex], end = from + size; from < end; from++) {
      copy[to++] = Number.isFinite(values[from]) ? values[from] : 0;
    }
  }
  return { values: copy, size, normalized };
}

/** glTF's normals and tangents have a length of 1, which other formats do not promise. */
function moveInto(nodeFromObject: Matrix4, { POSITION, NORMAL, TANGENT }: Partial<Record<string, Attribute>>): void {
  const back = invert(nodeFromObject);
  const transposed = back.map((_, at) => back[4 * (at % 4) + Math.floor(at / 4)]);
  const unit = (matrix: Matrix4, vector: Vec3): Vec3 =>
    length(vector) > 0 ? normalize(transformDirection(matrix, vector)) : [0, 1, 0];
  const change = (attribute: Attribute | undefined, to: (vector: Vec3) => Vec3): void => {
    const { values = new Float32Array(0), size = 3 } = attribute ?? {};
    for (let at = 0; at < values.length; at += size) values.set(to(vectorAt(values.subarray(at), 0)), at);
  };
  change(POSITION, (point) => transformPoint(nodeFromObject, point));
  change(NORMAL, (normal) => unit(transposed, normal));
  change(TANGENT, (tangent) => unit(nodeFromObject, tangent));
}

/** The map at each vertex, times `own`. */
function vertexColors({ map, main, finish }: Maps, uvs: Float32Array, own: Float32Array | undefined): Attribute {
  const colors = own ?? new Float32Array(2 * uvs.length).fill(1);
  const [texels, weights] = [new Int32Array(4), new Float32Array(4)];
  const white = 256 ** main.samples.BYTES_PER_ELEMENT - 1;
  const decode = map === 'occlusion' ? (value: number): number => value : linearFromSrgb;
  for (let vertex = 0; 2 * vertex < uvs.length; vertex++) {
    writeTaps(uvs[2 * vertex] * main.width, uvs[2 * vertex + 1] * main.height, main, texels, weights, 0);
    const filtered = (read: (first: number) => number): number =>
      weights.reduce((sum, weight, tap) => sum + weight * read(4 * texels[tap]), 0);
    for (let lane = 0; lane < 3; lane++) {
      colors[4 * vertex + lane] *= filtered((first) => decode(main.samples[first + lane] / white));
    }
    if (finish) colors[4 * vertex + 3] *= filtered((first) => finish.samples[first] / 255);
  }
  return {
    values: Uint16Array.from(colors, (value) => Math.round(65_535 * Math.min(1, Math.max(0, value)))),
    size: 4,
    normalized: true,
  };
}

export function writeGeometry(file: GltfFile, { json, primitive, piece, vertices }: Berth, additions: Additions): void {
  const { uvSet, atlases, losesColor, maps } = additions;
  const source = vertices();
  // Without normals, glTF has tangents ignored.
  const tangents = additions.takesTangents && primitive.normals ? piece?.tangents : undefined;
  const columns: Column[] = [
    ...(piece ? [[piece.uvs, 2] as Column] : []),
    ...(tangents ? [[tangents, 4] as Column] : []),
  ];
  const { indices, corners } = splitVertices(primitive.indices, ...columns);
  const sources = corners.map((corner) => primitive.indices[corner]);
  const isReplaced = (name: string): boolean =>
    (name === 'COLOR_0' && (losesColor || !!maps)) || (name === 'TANGENT' && !!tangents);
  const copy = (from: Record<string, Attribute>): Record<string, Attribute> =>
    Object.fromEntries(
      Object.entries(from).flatMap(([name, each]) => (isReplaced(name) ? [] : [[name, gathered(each, sources)]])),
    );
  const write = (from: Record<string, Attribute>): Record<string, number> =>
    Object.fromEntries(
      Object.entries(from).map(([name, each]) => [name, file.addAttribute(each, name === 'POSITION')]),
    );

  const attributes = copy(source.attributes);
  const uvs = piece && gather(piece.uvs, 2, corners);
  if (tangents) attributes.TANGENT = { values: gather(tangents, 4, corners), size: 4 };
  if (uvs && maps) {
    attributes.COLOR_0 = vertexColors(
      maps,
      uvs,
      losesColor ? undefined : primitive.colors && gather(primitive.colors, 4, sources),
    );
  }
  if (uvs && uvSet !== undefined) {
    attributes[`TEXCOORD_${uvSet}`] = {
      values: uvs.map((value, at) => (at % 2 ? value * atlases - piece.atlas : value)),
      size: 2,
    };
  }
  if (source.nodeFromObject) moveInto(source.nodeFromObject, attributes);
  json.attributes = write(attributes);
  // Sets are numbered without gaps.
  for (let set = 0; set < (uvSet ?? 0); set++)
    json.attributes[`TEXCOORD_${set}`] ??= json.attributes[`TEXCOORD_${uvSet}`];
  json.targets &&= source.targets.map((target) => write(copy(target)));
  json.indices = file.addIndices(indices, corners.length);
  json.mode = undefined;
  delete json.extensions?.KHR_draco_mesh_compression;
}
