// A mesh's polygons, and the layers that give them normals, UVs, colours and materials.
import { checkVertexLimit } from '../../scene/limits.ts';
import type { Vec3 } from '../../scene/scene.ts';
import { originFor } from '../meshes/surface.ts';
import { type CornerAttribute, type CornerMesh, pointsFrom } from '../shared/corner-mesh.ts';
import { linearFromSrgb, quoted } from '../shared/numbers.ts';
import type { Report } from '../shared/report.ts';
import type { FbxObject } from './document.ts';
import { child, children, type FbxRecord, numbersIn, textIn } from './record.ts';

export interface FbxGeometry extends CornerMesh {
  faceStarts: Uint32Array;
  /** The point of the file from which `points` are measured. */
  origin: Vec3;
  uvNames: string[];
}

/** The last corner of each polygon is stored as its complement. */
function readPolygons(geometry: FbxObject, pointCount: number, report: Report): [Int32Array, Uint32Array] {
  const cornerPoints = new Int32Array(numbersIn(geometry.record, 'PolygonVertexIndex') ?? []);
  const faceStarts = new Uint32Array(cornerPoints.length + 1);
  let faceCount = 0;
  for (let corner = 0; corner < cornerPoints.length; corner++) {
    const stored = cornerPoints[corner];
    if (stored < 0 || corner === cornerPoints.length - 1) faceStarts[++faceCount] = corner + 1;
    if (stored < 0) cornerPoints[corner] = ~stored;
    if (cornerPoints[corner] < pointCount) continue;
    throw report.fault(geometry.place, `index ${cornerPoints[corner]} is out of range for ${pointCount} vertices`);
  }
  report.add('triangles', Math.max(cornerPoints.length - 2 * faceCount, 0), geometry.place);
  return [cornerPoints, faceStarts.subarray(0, faceCount + 1)];
}

/** A layer that has one number for each polygon, or one for all. */
export function faceValues(
  layer: FbxRecord | undefined,
  name: string,
  faceCount: number,
): ArrayLike<number> | undefined {
  const [values, mapping] = [numbersIn(layer, name), textIn(layer, 'MappingInformationType')];
  if (mapping === 'AllSame') return new Int32Array(faceCount).fill(values?.[0] ?? 0);
  return mapping === 'ByPolygon' ? values : undefined;
}

export function readGeometry(geometry: FbxObject, report: Report): FbxGeometry {
  const { record, place } = geometry;
  const stored = numbersIn(record, 'Vertices') ?? [];
  const pointCount = Math.floor(stored.length / 3);
  checkVertexLimit(pointCount, report.options.limits, { file: report.file, place });
  const [cornerPoints, faceStarts] = readPolygons(geometry, pointCount, report);
  const faceCount = faceStarts.length - 1;

  const readLayer = (
    layer: FbxRecord | undefined,
    name: string,
    stride: number,
    indexName = `${name}Index`,
  ): CornerAttribute | undefined => {
    const values = numbersIn(layer, name);
    if (!values?.length) return undefined;
    const mapping = textIn(layer, 'MappingInformationType');
    const indices = textIn(layer, 'ReferenceInformationType') === 'Direct' ? undefined : numbersIn(layer, indexName);
    if (mapping === 'ByPolygonVertex') return { values, stride, ofCorner: indices };
    const elements = /^ByVert(ex|ice)$/.test(mapping) ? cornerPoints : new Int32Array(cornerPoints.length);
    if (mapping === 'ByPolygon') {
      for (let face = 0; face < faceCount; face++) elements.fill(face, faceStarts[face], faceStarts[face + 1]);
    } else if (elements !== cornerPoints && mapping !== 'AllSame') {
      report.warn(place, `its ${name} are left out, since they are mapped as ${quoted(mapping)}`);
      return undefined;
    }
    return { values, stride, ofCorner: indices ? elements.map((element) => indices[element] ?? -1) : elements };
  };
  const uvLayers = children(record, 'LayerElementUV');
  const colors = readLayer(child(record, 'LayerElementColor'), 'Colors', 4, 'ColorIndex');
  const origin = originFor(pointCount, (point, axis) => stored[3 * point + axis]);
  const slots = faceValues(child(record, 'LayerElementMaterial'), 'Materials', faceCount);
  const isAllFirst = !slots || !(slots as Int32Array).some(Boolean);
  return {
    origin,
    points: pointsFrom(stored, 3, origin),
    cornerPoints,
    faceStarts,
    faceSlots: isAllFirst ? undefined : slots,
    faceGroups: faceValues(child(record, 'LayerElementSmoothing'), 'Smoothing', faceCount),
    normals: readLayer(child(record, 'LayerElementNormal'), 'Normals', 3),
    uvs: uvLayers.map((layer) => readLayer(layer, 'UV', 2)),
    uvNames: uvLayers.map((layer) => textIn(layer, 'Name')),
    // Their alpha is mostly a mask for a game's shader.
    colors: colors && {
      ...colors,
      values: new Float32Array(colors.values).map((value, at) => (at % 4 < 3 ? linearFromSrgb(value) : 1)),
    },
  };
}
