// A geometry's primitives: triangles, polygons with or without holes, strips, fans and lines.
import earcut from 'earcut';
import { checkVertexLimit } from '../../scene/limits.ts';
import { add, cross, dot, normalize, subtract, vectorAt } from '../../scene/matrix.ts';
import type { Vec3 } from '../../scene/scene.ts';
import { counting, strandGeometry } from '../../scene/strands.ts';
import { findNotFinite, gather } from '../../scene/vertices.ts';
import { originFor } from '../meshes/surface.ts';
import { type CornerAttribute, type Piece, piecesOf, pointsFrom } from '../shared/corner-mesh.ts';
import { NumberList } from '../shared/numbers.ts';
import { childOf, childrenOf, localName, type XmlElement } from '../shared/xml.ts';
import { type ColladaDocument, inputOf, nameOf, numbersIn, type Source } from './document.ts';

export interface ColladaGeometry {
  name: string;
  /** The point of the file from which positions are measured. */
  origin: Vec3;
  positions: Source;
  /** `symbol` is what an instance binds a material to; `uvSets` are the file's numbers for the UV sets. */
  pieces: (Piece & { symbol: string; uvSets: string[] })[];
}

/** Corners, each as `width` indices, and where each face starts among them. */
interface Faces {
  indices: ArrayLike<number>;
  faceStarts?: ArrayLike<number>;
}

/** The corners of the triangles that cover the first ring but not the others, and wind as it does. */
function cutHoles(rings: Vec3[][]): number[] {
  const [outer] = rings;
  const normal = normalize(
    outer.reduce(
      (sum: Vec3, point, at) =>
        add(sum, cross(subtract(point, outer[0]), subtract(outer[(at + 1) % outer.length], outer[0]))),
      [0, 0, 0],
    ),
  );
  const right = normalize(cross(Math.abs(normal[0]) < 0.5 ? [1, 0, 0] : [0, 1, 0], normal));
  const up = cross(normal, right);
  const points = rings.flat();
  let start = 0;
  const holeStarts = rings.slice(0, -1).map(({ length }) => (start += length));
  const flat = points.flatMap((point) => [dot(point, right), dot(point, up)]);
  const corners = flat.every(Number.isFinite) ? earcut(flat, holeStarts) : [];
  for (let at = 0; at < corners.length; at += 3) {
    const [a, b, c] = [0, 1, 2].map((step) => points[corners[at + step]]);
    if (dot(cross(subtract(b, a), subtract(c, a)), normal) < 0)
      [corners[at], corners[at + 1]] = [corners[at + 1], corners[at]];
  }
  return corners;
}

function readFaces(
  primitive: XmlElement,
  width: number,
  pointAt: (indices: ArrayLike<number>, corner: number) => Vec3,
): Faces {
  const kind = localName(primitive);
  const lists = childrenOf(primitive, 'p').map(numbersIn);
  if (lists.length === 1 && (kind === 'triangles' || kind === 'lines')) return { indices: lists[0] };
  const [indices, faceStarts] = [new NumberList(Float64Array), new NumberList(Float64Array)];
  faceStarts.push(0);
  if (kind === 'polylist') {
    for (const sides of numbersIn(childOf(primitive, 'vcount')))
      faceStarts.push(faceStarts.values[faceStarts.length - 1] + Math.abs(Math.floor(sides)));
    return { indices: lists[0] ?? [], faceStarts: faceStarts.toArray() };
  }
  const addFace = (list: ArrayLike<number>, corners: Iterable<number>): void => {
    for (const corner of corners) for (let at = 0; at < width; at++) indices.push(list[width * corner + at]);
    faceStarts.push(indices.length / width);
  };
  const cornersIn = (list: ArrayLike<number>): Uint32Array => counting(Math.floor(list.length / width));
  for (const list of lists) {
    const count = Math.floor(list.length / width);
    if (kind === 'linestrips') for (let at = 1; at < count; at++) addFace(list, [at - 1, at]);
    else if (kind === 'trifans') for (let at = 2; at < count; at++) addFace(list, [0, at - 1, at]);
    else if (kind === 'tristrips')
      for (let at = 2; at < count; at++) addFace(list, at % 2 ? [at - 1, at - 2, at] : [at - 2, at - 1, at]);
    else addFace(list, cornersIn(list));
  }
  for (const holed of childrenOf(primitive, 'ph')) {
    const rings = childrenOf(holed)
      .map(numbersIn)
      .filter((ring) => ring.length >= 3 * width && ring.length % width === 0);
    if (rings.length === 0) continue;
    const corners = cutHoles(rings.map((ring) => Array.from(cornersIn(ring), (corner) => pointAt(ring, corner))));
    const all = rings.flatMap((ring) => [...ring]);
    for (let at = 0; at < corners.length; at += 3) addFace(all, corners.slice(at, at + 3));
  }
  return { indices: indices.toArray(), faceStarts: kind === 'polygons' ? faceStarts.toArray() : undefined };
}

function linesOf(points: Float32Array, ends: Uint32Array): Piece[] {
  const vertexPoints = ends.subarray(0, ends.length - (ends.length % 2));
  const positions = gather(points, 3, vertexPoints);
  if (positions.length === 0 || findNotFinite(positions) >= 0) return [];
  return [
    {
      slot: 0,
      vertexPoints,
      geometry: strandGeometry({ positions }, { type: 'lines', indices: counting(vertexPoints.length) }),
    },
  ];
}

/** More indices than this for each corner is a damaged offset. */
const MOST_INPUTS = 256;

function readPrimitive(
  primitive: XmlElement,
  vertices: XmlElement,
  points: Float32Array,
  document: ColladaDocument,
): ColladaGeometry['pieces'] {
  const { report } = document;
  const offsetOf = (input: XmlElement | undefined): number => Number(input?.attributes.offset ?? 0);
  const inputs = childrenOf(primitive, 'input');
  if (!inputs.map(offsetOf).every((offset) => Number.isInteger(offset) && offset >= 0 && offset < MOST_INPUTS)) {
    throw document.fault(primitive, 'an input has a wrong offset');
  }
  const width = 1 + inputs.reduce((most, input) => Math.max(most, offsetOf(input)), 0);
  const pointOffset = offsetOf(inputOf(primitive, 'VERTEX'));
  const { indices, faceStarts } = readFaces(primitive, width, (list, corner) =>
    vectorAt(points, list[width * corner + pointOffset]),
  );
  const cornerCount = Math.floor(indices.length / width);
  const declared = faceStarts?.[faceStarts.length - 1] ?? 0;
  if (!(declared <= cornerCount))
    throw document.fault(primitive, `its polygons declare ${declared} corners, and it holds ${cornerCount}`);
  const cornerPoints = new Uint32Array(cornerCount).map((_, corner) => {
    const point = indices[width * corner + pointOffset];
    if (point >= 0 && 3 * point < points.length) return point;
    throw document.fault(primitive, `index ${point} is out of range for ${points.length / 3} vertices`);
  });
  const symbol = primitive.attributes.material ?? '';
  if (localName(primitive).startsWith('line'))
    return linesOf(points, cornerPoints).map((piece) => ({ ...piece, symbol, uvSets: [] }));

  report.add(
    'triangles',
    Math.max(faceStarts ? declared - 2 * (faceStarts.length - 1) : Math.floor(cornerCount / 3), 0),
  );
  const having = (semantic: string): XmlElement[] =>
    [...inputs, ...childrenOf(vertices, 'input')].filter(({ attributes }) => attributes.semantic === semantic);
  const attributeOf = (input: XmlElement): CornerAttribute => {
    const offset = offsetOf(input);
    const isByPoint = input.parent === vertices || offset === pointOffset;
    return {
      ...document.source(input),
      ofCorner: isByPoint
        ? cornerPoints
        : new Int32Array(cornerCount).map((_, corner) => indices[width * corner + offset]),
    };
  };
  const [[normals], [colors]] = ['NORMAL', 'COLOR'].map((semantic) => having(semantic).slice(0, 1).map(attributeOf));
  const uvInputs = having('TEXCOORD').slice(0, MOST_INPUTS);
  const uvSets = uvInputs.map(({ attributes }) => attributes.set ?? '0');
  const mesh = { points, cornerPoints, faceStarts, normals, colors, uvs: uvInputs.map(attributeOf) };
  return piecesOf(mesh, report.options.smooth, (problem) => report.warn(document.placeOf(primitive), problem)).map(
    (piece) => ({ ...piece, symbol, uvSets }),
  );
}

export function positionsOf(geometry: XmlElement | undefined, document: ColladaDocument): Source | undefined {
  const input = inputOf(childOf(geometry, 'mesh', 'vertices'), 'POSITION');
  const source = input && document.source(input);
  if (input && source && source.stride < 3) throw document.fault(input, 'positions should have three coordinates');
  return source;
}

export function readGeometry(geometry: XmlElement, document: ColladaDocument): ColladaGeometry | undefined {
  const { report } = document;
  const mesh = childOf(geometry, 'mesh');
  const [vertices, positions] = [childOf(mesh, 'vertices'), positionsOf(geometry, document)];
  if (!mesh) report.warn(undefined, 'splines, convex hulls and boundary representations are left out');
  if (!vertices || !positions) return undefined;
  const { values, stride, count } = positions;
  checkVertexLimit(count, report.options.limits, { file: report.file });
  const origin = originFor(count, (point, axis) => values[stride * point + axis]);
  const points = pointsFrom(values, stride, origin);
  const primitives = childrenOf(mesh).filter((one) =>
    /^(triangles|polylist|polygons|tristrips|trifans|lines|linestrips)$/.test(localName(one)),
  );
  return {
    name: nameOf(geometry),
    origin,
    positions,
    pieces: primitives.flatMap((primitive) => readPrimitive(primitive, vertices, points, document)),
  };
}
