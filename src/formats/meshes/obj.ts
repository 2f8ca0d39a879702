import { checkLimit, checkVertexLimit } from '../../scene/limits.ts';
import { chainLinks, pointCloud } from '../../scene/strands.ts';
import type { Geometry } from '../../scene/vertices.ts';
import { normalizeAll, triangulate } from '../shared/geometry.ts';
import { clamp, NumberList, parseNumber, quoted } from '../shared/numbers.ts';
import { Scanner } from '../shared/scanner.ts';
import { FLAT_GROUP, NO_GROUP } from '../shared/smooth.ts';
import { strandMaker } from './strands.ts';
import { linearColor, noFaces, originFor, type ParseOptions, type Part, type Surface } from './surface.ts';

const SLASH = 47;
const NONE = -1;
const NO_COLOR = -Infinity;
const KINDS = ['vertices', 'texture coordinates', 'normals'];
const SIZES = [3, 2, 3];
/** A position's latest corners are searched for a match, and no more, which keeps the work linear. */
const MOST_SHARED = 32;
const MOST_WARNINGS = 10;

class ObjParser {
  readonly libraries: string[] = [];
  readonly #scanner: Scanner;
  readonly #options: ParseOptions;
  /** Positions, UVs and normals. */
  readonly #lists = [new NumberList(Float64Array), new NumberList(Float32Array), new NumberList(Float32Array)];
  /** rgb for each position up to the last that has one. */
  readonly #colors = new NumberList(Float32Array);
  /** Every corner of every face, as its index into each list; and for each face its size, part and smoothing group. */
  readonly #corners = new NumberList(Int32Array);
  readonly #faces = new NumberList(Int32Array);
  /** By part, the positions that its points are at, and the pairs of them that its lines join. */
  readonly #strands = new Map<number, Record<'points' | 'lines', NumberList<Uint32Array>>>();
  /** By list, the highest index so far and its place. A face may name a vertex that comes later. */
  readonly #highest = KINDS.map(() => ({ index: 0, start: 0 }));
  readonly #parts: Part[] = [];
  readonly #partIndices = new Map<string, number>();
  readonly #skipped = new Set<string>();
  #part: Part = { object: '' };
  #partIndex = NONE;
  #hasObjects = false;
  #group = NO_GROUP;
  #triangleCount = 0;

  constructor(scanner: Scanner, options: ParseOptions) {
    this.#scanner = scanner;
    this.#options = options;
    while (scanner.next()) {
      this.#statement();
      scanner.skipLine();
    }
  }

  #statement(): void {
    const scanner = this.#scanner;
    const [, uvs, normals] = this.#lists;
    if (scanner.is('v')) this.#vertex();
    else if (scanner.is('f')) this.#face();
    else if (scanner.is('l')) this.#strand('lines');
    else if (scanner.is('p')) this.#strand('points');
    else if (scanner.is('vt')) {
      uvs.push(scanner.measureInLine());
      uvs.push(scanner.nextInLine() ? scanner.measure() : 0);
    } else if (scanner.is('vn')) {
      for (let axis = 0; axis < 3; axis++) normals.push(scanner.measureInLine());
    } else if (scanner.is('s')) {
      scanner.nextInLine();
      this.#group = scanner.is('on') ? 1 : clamp(scanner.value(), FLAT_GROUP, 2 ** 31 - 1);
    } else if (scanner.is('usemtl')) this.#setPart({ material: scanner.rest() });
    else if (scanner.is('mtllib')) this.libraries.push(scanner.rest());
    else if (scanner.is('o') || scanner.is('g')) {
      const isObject = scanner.is('o');
      this.#hasObjects ||= isObject;
      if (isObject || !this.#hasObjects) this.#setPart({ object: scanner.rest() });
    } else this.#skip();
  }

  #skip(): void {
    const keyword = this.#scanner.word();
    if (!/^[a-z_]\w*$/i.test(keyword)) this.#scanner.expected('an OBJ statement such as "v" or "f"');
    if (this.#skipped.has(keyword) || this.#skipped.size >= MOST_WARNINGS) return;
    this.#skipped.add(keyword);
    const { file } = this.#scanner;
    this.#options.warn(
      `${file}: ${this.#scanner.place()}: ${quoted(keyword)} statements are skipped; only faces, lines and points are drawn.`,
    );
  }

  #setPart(change: Partial<Part>): void {
    this.#part = { ...this.#part, ...change };
    this.#partIndex = NONE;
  }

  #vertex(): void {
    const scanner = this.#scanner;
    const [positions] = this.#lists;
    for (let axis = 0; axis < 3; axis++) positions.push(scanner.measureInLine());
    // One more number is a weight for curves, and three are a colour.
    if (!scanner.nextInLine()) return;
    const red = scanner.measure();
    if (!scanner.nextInLine()) return;
    while (this.#colors.length < positions.length - 3) this.#colors.push(NO_COLOR);
    for (const value of [red, scanner.measure(), scanner.measureInLine()]) this.#colors.push(value);
  }

  #corner(): void {
    const scanner = this.#scanner;
    let from = scanner.start;
    for (let kind = 0; kind < 3; kind++) {
      let to = from;
      while (to < scanner.end && (kind === 2 || scanner.bytes[to] !== SLASH)) to++;
      const index = to > from ? parseNumber(scanner.bytes, from, to) : 0;
      from = to + 1;
      if (!Number.isInteger(index) || (kind === 0 && index === 0))
        scanner.expected('indices from 1, such as 4 or 4/1/2');
      const count = this.#lists[kind].length / SIZES[kind];
      if (index < -count) scanner.fail(`index ${index} is out of range for ${count} ${KINDS[kind]}`);
      const highest = this.#highest[kind];
      if (index > highest.index) [highest.index, highest.start] = [index, scanner.start];
      this.#corners.push(index < 0 ? count + index : index - 1);
    }
  }

  #usePart(): number {
    if (this.#partIndex === NONE) {
      const key = `${this.#part.object}\n${this.#part.material}`;
      this.#partIndex = this.#partIndices.get(key) ?? this.#parts.push(this.#part) - 1;
      this.#partIndices.set(key, this.#partIndex);
    }
    return this.#partIndex;
  }

  #strand(type: 'points' | 'lines'): void {
    const chain: number[] = [];
    while (this.#scanner.nextInLine()) {
      this.#corner();
      // Only its position is kept, and not among the faces' corners.
      this.#corners.length -= 3;
      chain.push(this.#corners.values[this.#corners.length]);
    }
    const lists = this.#strands.get(this.#usePart()) ?? {
      points: new NumberList(Uint32Array),
      lines: new NumberList(Uint32Array),
    };
    for (const vertex of type === 'lines' ? chainLinks(chain) : chain) lists[type].push(vertex);
    if (lists[type].length > 0) this.#strands.set(this.#partIndex, lists);
  }

  #face(): void {
    let size = 0;
    for (; this.#scanner.nextInLine(); size++) this.#corner();
    this.#usePart();
    if (size < 3 && !this.#skipped.has('f')) {
      this.#skipped.add('f');
      this.#options.warn(
        `${this.#scanner.file}: ${this.#scanner.place()}: faces with fewer than 3 corners are skipped.`,
      );
    }
    this.#faces.push(size);
    this.#faces.push(this.#partIndex);
    this.#faces.push(this.#group);
    this.#triangleCount += Math.max(size - 2, 0);
    checkLimit('triangles', this.#triangleCount, this.#options.limits, { file: this.#scanner.file });
  }

  #checkIndices(): void {
    for (const [kind, { index, start }] of this.#highest.entries()) {
      const count = this.#lists[kind].length / SIZES[kind];
      // Some exporters index UVs or normals that they were told not to write.
      if (index <= count || (kind > 0 && count === 0)) continue;
      this.#scanner.start = start;
      this.#scanner.fail(`index ${index} is out of range for ${count} ${KINDS[kind]}`);
    }
  }

  /** Makes a vertex of each distinct corner. Gives each corner's vertex, and each vertex's first corner. */
  #shareCorners(): { vertices: Uint32Array; firsts: Uint32Array } {
    const corners = this.#corners.values;
    const vertices = new Uint32Array(this.#corners.length / 3);
    const latest = new Int32Array(this.#lists[0].length / 3).fill(NONE);
    const earlier = new NumberList(Int32Array);
    const firsts = new NumberList(Uint32Array);
    for (let corner = 0, at = 0; corner < vertices.length; corner++, at += 3) {
      let vertex = latest[corners[at]];
      for (let tried = 1; vertex !== NONE; tried++) {
        const other = 3 * firsts.values[vertex];
        if (corners[other + 1] === corners[at + 1] && corners[other + 2] === corners[at + 2]) break;
        vertex = tried < MOST_SHARED ? earlier.values[vertex] : NONE;
      }
      if (vertex === NONE) {
        vertex = firsts.length;
        firsts.push(corner);
        earlier.push(latest[corners[at]]);
        latest[corners[at]] = vertex;
      }
      vertices[corner] = vertex;
    }
    return { vertices, firsts: firsts.toArray() };
  }

  #attributes(firsts: Uint32Array, origin: number[]): Omit<Geometry, 'indices'> {
    const corners = this.#corners.values;
    const [positions, uvs, normals] = this.#lists.map(({ values, length }, kind) => {
      if (length === 0) return undefined;
      const size = SIZES[kind];
      const packed = new Float32Array(size * firsts.length);
      for (let vertex = 0; vertex < firsts.length; vertex++) {
        const index = corners[3 * firsts[vertex] + kind];
        for (let axis = 0; axis < size && index !== NONE; axis++)
          packed[size * vertex + axis] = values[size * index + axis] - (kind === 0 ? origin[axis] : 0);
      }
      return packed;
    });
    return {
      positions: positions as Float32Array,
      uvs: uvs ? [uvs] : [],
      normals: normals && normalizeAll(normals),
      colors: this.#colorsOf(firsts.length, (vertex) => corners[3 * firsts[vertex]]),
    };
  }

  #colorsOf(count: number, positionOf: (vertex: number) => number): Float32Array | undefined {
    const given = this.#colors.toArray();
    const full = given.some((value) => value > 2 && value < Infinity) ? 255 : 1;
    const colorAt = (_: number, at: number): number => {
      const value = at % 4 < 3 ? (given[3 * positionOf(at >> 2) + (at % 4)] ?? NO_COLOR) : NO_COLOR;
      return value === NO_COLOR ? 1 : linearColor(value / full);
    };
    return given.length > 0 ? new Float32Array(4 * count).map(colorAt) : undefined;
  }

  /** A file that only has vertices is a cloud of them. */
  #finishStrands(origin: number[]): Surface['strands'] {
    if (this.#strands.size === 0 && this.#triangleCount > 0) return undefined;
    const { values, length } = this.#lists[0];
    const positions = new Float32Array(length).map((_, at) => values[at] - origin[at % 3]);
    const vertices = { positions, colors: this.#colorsOf(length / 3, (vertex) => vertex) };
    if (this.#strands.size === 0) return [{ part: this.#usePart(), geometry: pointCloud(vertices) }];
    const make = strandMaker(vertices);
    return [...this.#strands].flatMap(([part, lists]) =>
      (['points', 'lines'] as const).flatMap((type) =>
        lists[type].length > 0 ? { part, geometry: make(type, lists[type].toArray()) } : [],
      ),
    );
  }

  finish(): Surface {
    const { file } = this.#scanner;
    const pointCount = this.#lists[0].length / 3;
    checkVertexLimit(pointCount, this.#options.limits, { file });
    this.#checkIndices();
    if (pointCount === 0) throw noFaces(file);
    const points = this.#lists[0].values;
    const origin = originFor(pointCount, (vertex, axis) => points[3 * vertex + axis]);
    const { vertices, firsts } = this.#shareCorners();
    const attributes = this.#attributes(firsts, origin);
    const [indices, parts, groups] = [
      new NumberList(Uint32Array),
      new NumberList(Uint32Array),
      new NumberList(Int32Array),
    ];
    const faces = this.#faces.values;
    for (let at = 0, first = 0; at < this.#faces.length; first += faces[at], at += 3) {
      const polygon = vertices.subarray(first, first + faces[at]);
      for (const corner of triangulate(attributes.positions, polygon)) indices.push(polygon[corner]);
      while (3 * parts.length < indices.length) {
        parts.push(faces[at + 1]);
        groups.push(faces[at + 2]);
      }
    }
    const geometry = { ...attributes, indices: indices.toArray() };
    const strands = this.#finishStrands(origin);
    return {
      geometry,
      strands,
      origin,
      parts: this.#parts,
      partIndices: parts.toArray(),
      smoothingGroups: groups.toArray(),
    };
  }
}

export function parseObj(bytes: Uint8Array, file: string, options: ParseOptions): Surface {
  const parser = new ObjParser(new Scanner(bytes, file), options);
  return { ...parser.finish(), libraries: parser.libraries };
}
