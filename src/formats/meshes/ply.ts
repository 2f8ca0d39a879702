import { InputError } from '../../platform/errors.ts';
import { checkLimit, checkVertexLimit } from '../../scene/limits.ts';
import { chainLinks, counting, pointCloud, strandGeometry } from '../../scene/strands.ts';
import { type Geometry, gather, unshare } from '../../scene/vertices.ts';
import { normalizeAll, triangulate } from '../shared/geometry.ts';
import { clamp, NumberList, quoted } from '../shared/numbers.ts';
import { Scanner } from '../shared/scanner.ts';
import { cutShort, type Element, type Header, type Property, readHeader } from './ply-header.ts';
import { NO_FACES, strandMaker } from './strands.ts';
import { linearColor, noFaces, originFor, type ParseOptions, type Surface } from './surface.ts';

const REMEDY = 'Export the model again';
const COLOR_NAMES = ['red green blue', 'diffuse_red diffuse_green diffuse_blue', 'r g b'];
const UV_NAMES = ['u v', 's t', 'texture_u texture_v', 'texture_s texture_t'];
/** A Gaussian splat's mean colour, as the weights of the first spherical harmonic. */
const SPLAT_COLOR = 'f_dc_0 f_dc_1 f_dc_2';
const FIRST_HARMONIC = 0.5 / Math.sqrt(Math.PI);

/** One property of every row. A list's row `i` is `values` from `starts[i]` up to `starts[i + 1]`. */
interface Column {
  property: Property;
  values: NumberList<Float32Array | Float64Array | Int32Array>;
  starts?: NumberList<Uint32Array>;
}

type Table = Map<string, Column>;

const WANTED = new Set(
  [
    ...COLOR_NAMES,
    ...UV_NAMES,
    SPLAT_COLOR,
    'radius vertex1 vertex2 x y z nx ny nz alpha vertex_indices vertex_index texcoord texnumber',
  ]
    .join(' ')
    .split(' '),
);

function readTable({ name, count, properties }: Element, header: Header, file: string): Table {
  if (count * properties.length > header.room()) throw cutShort(file);
  const columns = properties.map((property): Column | undefined => {
    if (!WANTED.has(property.name)) return undefined;
    // Single precision cannot count the vertices of a large scan, nor place a survey's.
    const isWide = property.name.startsWith('vertex') || /^[xyz]$/.test(property.name);
    const values = isWide ? new NumberList(Float64Array) : new NumberList(Float32Array);
    return { property, values, starts: property.countType && new NumberList(Uint32Array) };
  });
  for (let row = 0; row < count && properties.length > 0; row++) {
    for (let at = 0; at < properties.length; at++) {
      const { type, countType } = properties[at];
      const column = columns[at];
      const length = countType ? header.next(countType) : 1;
      if (!Number.isInteger(length) || length < 0)
        throw new InputError({
          file,
          place: `${name} ${row}`,
          problem: `a list has the length ${length}`,
          remedy: REMEDY,
        });
      column?.starts?.push(column.values.length);
      for (let item = 0; item < length; item++) {
        const value = header.next(type);
        column?.values.push(value);
      }
    }
    header.endRow();
  }
  for (const column of columns) column?.starts?.push(column.values.length);
  return new Map(columns.filter((column) => column !== undefined).map((column) => [column.property.name, column]));
}

/** The columns of the first of these spellings that the table has in full. */
function findColumns(table: Table, spellings: string[]): Column[] | undefined {
  return spellings
    .map((names) => names.split(' ').map((name) => table.get(name)))
    .find((columns): columns is Column[] => columns.every((column) => column && !column.starts));
}

function interleave(columns: Column[], size: number, convert: (value: number, at: number) => number): Float32Array {
  const { length } = columns[0].values;
  const packed = new Float32Array(size * length).fill(1);
  for (const [at, { values }] of columns.entries())
    for (let row = 0; row < length; row++) packed[size * row + at] = convert(values.values[row], at);
  return packed;
}

function readColors(table: Table): Float32Array | undefined {
  const columns = findColumns(table, COLOR_NAMES);
  const splat = findColumns(table, [SPLAT_COLOR]);
  if (!columns) return splat && interleave(splat, 4, (value) => linearColor(0.5 + FIRST_HARMONIC * value));
  // Some programs write bytes into floats.
  const isBytes = columns.some(({ values }) => values.values.some((value) => value > 2 && value < Infinity));
  const fulls = columns.map(({ property }) => (property.type.full === 1 && isBytes ? 255 : property.type.full));
  return interleave(columns, 4, (value, at) => linearColor(value / fulls[at]));
}

function readVertices(table: Table, file: string): Omit<Geometry, 'indices'> & Pick<Surface, 'origin'> {
  const xyz = findColumns(table, ['x y z']);
  if (!xyz) throw new InputError({ file, problem: 'its vertices have no x, y and z', remedy: REMEDY });
  const origin = originFor(xyz[0].values.length, (vertex, axis) => xyz[axis].values.values[vertex]);
  const positions = interleave(xyz, 3, (value, axis) => value - origin[axis]);
  const [normals, uvs] = [findColumns(table, ['nx ny nz']), findColumns(table, UV_NAMES)];
  return {
    origin,
    positions,
    normals: normals && normalizeAll(interleave(normals, 3, (value) => value)),
    uvs: uvs ? [interleave(uvs, 2, (value) => value)] : [],
    colors: readColors(table),
  };
}

interface Triangles {
  indices: Uint32Array;
  /** For each corner, its face and its place in that face. */
  faces: Uint32Array;
  places: Uint32Array;
}

function readTriangles(
  list: Required<Column>,
  isStrip: boolean,
  positions: Float32Array,
  file: string,
  { limits }: ParseOptions,
): Triangles {
  const [indices, faces, places] = [0, 1, 2].map(() => new NumberList(Uint32Array));
  const vertexCount = positions.length / 3;
  const polygon: number[] = [];
  for (let face = 0; face + 1 < list.starts.length; face++) {
    polygon.length = list.starts.values[face + 1] - list.starts.values[face];
    for (let at = 0; at < polygon.length; at++) {
      const index = list.values.values[list.starts.values[face] + at];
      polygon[at] = index;
      if (Number.isInteger(index) && index >= (isStrip ? -1 : 0) && index < vertexCount) continue;
      const problem = `index ${index} is out of range for ${vertexCount} vertices`;
      throw new InputError({ file, place: `face ${face}`, problem, remedy: REMEDY });
    }
    checkLimit('triangles', indices.length / 3 + polygon.length - 2, limits, { file });
    for (const place of isStrip ? stripCorners(polygon) : triangulate(positions, polygon)) {
      indices.push(polygon[place]);
      faces.push(face);
      places.push(place);
    }
  }
  return { indices: indices.toArray(), faces: faces.toArray(), places: places.toArray() };
}

/** -1 starts a new strip. */
function stripCorners(strip: number[]): number[] {
  const corners: number[] = [];
  for (let at = 0, run = 0; at < strip.length; at++) {
    run = strip[at] < 0 ? 0 : run + 1;
    if (run >= 3) corners.push(at - 1 - (run % 2), at - 2 + (run % 2), at);
  }
  return corners;
}

function isUniform(colors: Float32Array): boolean {
  return colors.every((value, at) => value === colors[at % 4]);
}

/** Colours and UVs that are given by face. MeshLab writes both kinds of colour, and leaves one of them plain. */
function applyFaceValues(geometry: Geometry, table: Table, { faces, places }: Triangles): Geometry {
  const faceColors = readColors(table);
  const { colors } = geometry;
  const usesColors = faceColors && (!colors || (isUniform(colors) && !isUniform(faceColors)));
  const texcoord = table.get('texcoord');
  if (!usesColors && !texcoord?.starts) return geometry;
  const corners = unshare(geometry);
  if (usesColors) corners.colors = gather(faceColors, 4, faces);
  if (texcoord?.starts) {
    const starts = texcoord.starts.values;
    corners.uvs[0] = new Float32Array(2 * faces.length).map((_, at) => {
      const from = starts[faces[at >> 1]] + 2 * places[at >> 1] + (at & 1);
      return from < starts[faces[at >> 1] + 1] ? texcoord.values.values[from] : 0;
    });
  }
  return corners;
}

/** The pairs of vertices that edges join, and each pair's row. An edge has two vertices, or a list of them. */
function readEdges(table: Table, vertexCount: number, file: string): { ends: Uint32Array; rows: Uint32Array } {
  const pair = findColumns(table, ['vertex1 vertex2'])?.map(({ values }) => values);
  const { values, starts } = table.get('vertex_indices') ?? table.get('vertex_index') ?? {};
  if (!pair && !starts)
    throw new InputError({ file, problem: 'its edges have no vertex1 and vertex2', remedy: REMEDY });
  const [ends, rows] = [new NumberList(Uint32Array), new NumberList(Uint32Array)];
  for (let row = 0; row < (pair?.[0].length ?? (starts?.length ?? 1) - 1); row++) {
    const chain = pair?.map((end) => end.values[row]) ?? [
      ...(values?.values.subarray(starts?.values[row], starts?.values[row + 1]) ?? []),
    ];
    const stray = chain.find((index) => !(Number.isInteger(index) && index >= 0 && index < vertexCount));
    if (stray !== undefined) {
      const problem = `index ${stray} is out of range for ${vertexCount} vertices`;
      throw new InputError({ file, place: `edge ${row}`, problem, remedy: REMEDY });
    }
    for (const vertex of chainLinks(chain)) {
      ends.push(vertex);
      rows.push(row);
    }
  }
  return { ends: ends.toArray(), rows: rows.toArray() };
}

/** Of a file without faces: its edges, and a point at each vertex that is on none. */
function readStrands(
  vertices: Omit<Geometry, 'indices'>,
  vertexTable: Table,
  edgeTable: Table | undefined,
  file: string,
): Geometry[] {
  const radius = findColumns(vertexTable, ['radius']);
  const given = radius && interleave(radius, 1, (value) => (value > 0 && value < Infinity ? value : 0));
  const radii = given?.some((value) => value > 0) ? given : undefined;
  if (!edgeTable) return [pointCloud(vertices, radii)];
  const count = vertices.positions.length / 3;
  const { ends, rows } = readEdges(edgeTable, count, file);
  const isJoined = new Uint8Array(count);
  for (const vertex of ends) isJoined[vertex] = 1;
  const make = strandMaker(vertices, radii);
  const colors = readColors(edgeTable);
  const lines = colors
    ? strandGeometry(
        { positions: gather(vertices.positions, 3, ends), colors: gather(colors, 4, rows) },
        { type: 'lines', indices: counting(ends.length), radius: radii && gather(radii, 1, ends) },
      )
    : make('lines', ends);
  return [
    lines,
    make(
      'points',
      counting(count).filter((vertex) => !isJoined[vertex]),
    ),
  ].filter(({ positions }) => positions.length > 0);
}

export function parsePly(bytes: Uint8Array, file: string, options: ParseOptions): Surface & { hasPolygons: boolean } {
  const header = readHeader(new Scanner(bytes, file), options.warn);
  const vertexElement = header.elements.find(({ name }) => name === 'vertex');
  const faceElement = header.elements.find(({ name, count }) => count > 0 && (name === 'face' || name === 'tristrips'));
  const edgeElement = faceElement ? undefined : header.elements.find(({ name, count }) => count > 0 && name === 'edge');
  if (!vertexElement?.count) throw noFaces(file);
  checkVertexLimit(vertexElement.count, options.limits, { file });
  checkLimit('triangles', faceElement?.count ?? 0, options.limits, { file });
  const tables = new Map(header.elements.map((element) => [element, readTable(element, header, file)]));
  const vertexTable = tables.get(vertexElement) as Table;
  const [faceTable, edgeTable] = [faceElement, edgeElement].map((element) => element && tables.get(element));
  for (const element of header.elements) {
    if (element.count > 0 && ![vertexElement, faceElement, edgeElement].includes(element))
      options.warn(`${file}: the element ${quoted(element.name)} is ignored.`);
  }
  for (const table of [vertexTable, faceTable]) {
    const alpha = table?.get('alpha');
    if (alpha?.values.values.some((value) => value > 0 && value < alpha.property.type.full))
      options.warn(`${file}: the colours' alpha is ignored, and the surface is opaque.`);
  }

  const { origin, ...vertices } = readVertices(vertexTable, file);
  const asStrands = (): ReturnType<typeof parsePly> => {
    if (vertexTable.has('f_dc_0'))
      options.warn(`${file}: its Gaussian splats are drawn as points of their mean colour.`);
    const strands = readStrands(vertices, vertexTable, edgeTable, file).map((geometry) => ({ part: 0, geometry }));
    return { geometry: NO_FACES, strands, origin, parts: [{ object: '' }], hasPolygons: false };
  };
  if (!faceElement || !faceTable) return asStrands();
  const list = faceTable.get('vertex_indices') ?? faceTable.get('vertex_index');
  if (!list?.starts)
    throw new InputError({ file, problem: 'its faces have no list of vertex_indices', remedy: REMEDY });
  const isStrip = faceElement.name === 'tristrips';
  const triangles = readTriangles({ ...list, starts: list.starts }, isStrip, vertices.positions, file, options);
  const { indices, faces, places } = triangles;
  if (indices.length === 0) return asStrands();
  const geometry = applyFaceValues({ ...vertices, indices }, faceTable, triangles);

  const textureFiles = geometry.uvs[0] ? header.textureFiles : [];
  const parts = textureFiles.length > 0 ? textureFiles.map((material) => ({ object: '', material })) : [{ object: '' }];
  const numbers = findColumns(faceTable, ['texnumber'])?.[0].values.values;
  const partIndices =
    numbers && new Uint32Array(faces.length / 3).map((_, at) => clamp(numbers[faces[3 * at]], 0, parts.length - 1));
  return { geometry, origin, parts, partIndices, hasPolygons: !isStrip && places.some((place) => place > 2) };
}
