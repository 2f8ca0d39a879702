// What the light tree needs to know of an emissive mesh. These are estimates: a wrong one costs noise, never bias.
import type { Material, Texture, Wrap } from '../../scene/material.ts';
import type { Shape } from '../../scene/shapes.ts';
import { brightness } from './brightness.ts';
import type { Glow } from './clusters.ts';

export interface EmitterPart {
  /** The global number of its triangle 0. */
  firstTriangle: number;
  positions: Float32Array;
  indices: Uint32Array;
  uvs: (Float32Array | undefined)[];
  material: Material;
  /** What its one triangle stands in for. */
  shape?: Shape;
  /** In place of triangles: the balls or pieces of strands. */
  elements?: Glow[];
  /** How bright its emissive graph makes each triangle. */
  graphFactors?: Float32Array;
  /** The decoded emissive texture. */
  emissiveTexels?: Uint8Array | Uint16Array;
}

const TEXELS_PER_PROBE = 4;
const LEAST_PROBES = 4;
/** For one part, beyond the least for each triangle. */
const PROBE_BUDGET = 1 << 17;

const LINEAR_FROM_SRGB = Float32Array.from({ length: 256 }, (_, byte) =>
  byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
);

function wrapTexel(coordinate: number, size: number, wrap: Wrap): number {
  let unit = coordinate - Math.floor(coordinate);
  if (wrap === 'clamp') unit = Math.max(0, coordinate);
  else if (wrap === 'mirror' && Math.floor(coordinate) % 2 !== 0) unit = 1 - unit;
  return Math.min(size - 1, Math.floor(unit * size));
}

/** For each triangle, a corner and two edges in the texture's coordinates. */
function uvTriangles({ indices, uvs }: EmitterPart, { uvSet, uvTransform }: Texture): Float32Array {
  const m = uvTransform ?? [1, 0, 0, 0, 1, 0];
  const source = uvs[uvSet];
  const result = new Float32Array(2 * indices.length);
  for (let corner = 0; corner < indices.length; corner++) {
    const u = source ? source[2 * indices[corner]] : 0;
    const v = source ? source[2 * indices[corner] + 1] : 0;
    const first = corner - (corner % 3);
    result[2 * corner] = m[0] * u + m[1] * v + m[2] - (corner > first ? result[2 * first] : 0);
    result[2 * corner + 1] = m[3] * u + m[4] * v + m[5] - (corner > first ? result[2 * first + 1] : 0);
  }
  return result;
}

/** The mean brightness of each triangle's emission. */
export function triangleRadiances(part: EmitterPart): Float32Array {
  const { material, emissiveTexels: texels } = part;
  const opacity = material.alphaMode === 'blend' && !material.glowsUnseen ? material.alpha : 1;
  const radiances = new Float32Array(part.indices.length / 3).fill(opacity * brightness(material.emissive));
  if (part.graphFactors) return part.graphFactors.map((factor) => factor * radiances[0]);
  const texture = material.textures.emissive;
  if (!texture || !texels) return radiances;

  const { width, height } = texture.image;
  const [red, green, blue] = material.emissive;
  const shift = texels instanceof Uint16Array ? 8 : 0;
  const uv = uvTriangles(part, texture);
  const areas = radiances.map(
    (_, at) => Math.abs(uv[6 * at + 2] * uv[6 * at + 5] - uv[6 * at + 3] * uv[6 * at + 4]) / 2,
  );
  const totalArea = areas.reduce((total, area) => total + area, 0);
  const probesPerArea = Math.min((width * height) / TEXELS_PER_PROBE, PROBE_BUDGET / totalArea);
  for (let triangle = 0; triangle < radiances.length; triangle++) {
    const at = 6 * triangle;
    const probes = LEAST_PROBES + Math.floor(areas[triangle] * probesPerArea);
    let total = 0;
    for (let probe = 0; probe < probes; probe++) {
      // A golden-ratio lattice, mapped as the kernel maps its samples.
      const x = (probe + 0.5) / probes;
      const turns = 0.3 + probe * 0.618034;
      const y = turns - Math.floor(turns);
      const fold = Math.min(x, y) / 2;
      const u = uv[at] + (x - fold) * uv[at + 2] + (y - fold) * uv[at + 4];
      const v = uv[at + 1] + (x - fold) * uv[at + 3] + (y - fold) * uv[at + 5];
      const texel = 4 * (wrapTexel(v, height, texture.wrapV) * width + wrapTexel(u, width, texture.wrapU));
      total +=
        red * LINEAR_FROM_SRGB[texels[texel] >> shift] +
        green * LINEAR_FROM_SRGB[texels[texel + 1] >> shift] +
        blue * LINEAR_FROM_SRGB[texels[texel + 2] >> shift];
    }
    radiances[triangle] = (opacity * total) / (3 * probes);
  }
  return radiances;
}

function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return Math.imul(product ^ (product >>> 15), 0x85ebca6b) ^ (product >>> 13);
}

/**
 * 1 if the part is a closed, opaque shell whose fronts face out, -1 if they face in, and otherwise 0. Only the outside
 * of a shell needs samples, unless it is large enough to hold the scene, as a sky dome is: `largest` bounds its size.
 */
export function outwardSign({ positions, indices, material }: EmitterPart, largest: number): number {
  if (material.emitsFromFrontOnly) return 1;
  const passesLight = material.alphaMode !== 'opaque' || material.transmission > 0 || material.diffuseTransmission > 0;
  if (passesLight || indices.length === 0) return 0;
  const origin = positions.subarray(3 * indices[0]);
  const relative = (corner: number, axis: number): number => positions[3 * indices[corner] + axis] - origin[axis];
  let reach = 0;
  for (let corner = 0; corner < indices.length; corner++) {
    reach = Math.max(
      reach,
      Math.abs(relative(corner, 0)),
      Math.abs(relative(corner, 1)),
      Math.abs(relative(corner, 2)),
    );
  }
  if (reach > largest || reach === 0) return 0;

  // In a closed shell each edge is passed once each way, so hashes that change sign with the way add up to 0.
  // Vertices are known by their rounded positions, because seams repeat them.
  const step = reach / 10007;
  const cell = (corner: number, axis: number): number => Math.round(relative(corner, axis) / step);
  const vertexHash = (corner: number): number => mix(mix(mix(1, cell(corner, 0)), cell(corner, 1)), cell(corner, 2));
  const edgeHash = (from: number, to: number): number => mix(mix(2, from), to) - mix(mix(2, to), from);
  let balance = 0;
  let volume = 0;
  for (let first = 0; first < indices.length; first += 3) {
    const [a, b, c] = [vertexHash(first), vertexHash(first + 1), vertexHash(first + 2)];
    balance = (balance + edgeHash(a, b) + edgeHash(b, c) + edgeHash(c, a)) | 0;
    for (let axis = 0; axis < 3; axis++) {
      const next = (axis + 1) % 3;
      const last = (axis + 2) % 3;
      const minor =
        relative(first + 1, next) * relative(first + 2, last) - relative(first + 1, last) * relative(first + 2, next);
      volume += relative(first, axis) * minor;
    }
  }
  return balance === 0 && Math.abs(volume) > 1e-9 * reach ** 3 ? Math.sign(volume) : 0;
}
