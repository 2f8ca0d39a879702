import { InputError } from '../../platform/errors.ts';
import { decodeText, isUtf16 } from '../../platform/text.ts';
import { checkLimit } from '../../scene/limits.ts';
import { linearFromSrgb, NumberList } from '../shared/numbers.ts';
import { Scanner } from '../shared/scanner.ts';
import { noFaces, originFor, type ParseOptions, type Part, type Surface } from './surface.ts';

const HEADER_BYTES = 80;
const FIRST_FACET = HEADER_BYTES + 4;
const FACET_BYTES = 50;
const FLAG = 0x8000;

function soup(positions: Float32Array, colors?: Float32Array): Surface['geometry'] {
  return { positions, indices: new Uint32Array(positions.length / 3).map((_, corner) => corner), uvs: [], colors };
}

/**
 * Two conventions put 15 bits of colour in a facet's last two bytes. Materialise's has "COLOR=" and the colour of the
 * rest in the header, red lowest, and the flag clear; VisCAM's has blue lowest and the flag set.
 */
function facetColors(bytes: Uint8Array, view: DataView, count: number): Float32Array | undefined {
  const tag = String.fromCharCode(...bytes.subarray(0, HEADER_BYTES - 3)).indexOf('COLOR=');
  const isMaterialise = tag >= 0;
  const wordOf = (facet: number): number => view.getUint16(FIRST_FACET + FACET_BYTES * facet + 48, true);
  let first = 0;
  while (first < count && !(isMaterialise ? wordOf(first) : wordOf(first) & FLAG)) first++;
  // Many exporters write the tag and then leave every facet zero, which is not meant as black.
  const isUsed = first < count;
  if (!isUsed && !isMaterialise) return undefined;
  const shared = [0, 1, 2].map((channel) => linearFromSrgb(isMaterialise ? bytes[tag + 6 + channel] / 255 : 0.7));
  const levels = Array.from({ length: 32 }, (_, level) => linearFromSrgb(level / 31));
  const colors = new Float32Array(12 * count).fill(1);
  for (let facet = 0; facet < count; facet++) {
    const word = wordOf(facet);
    const isOwn = isUsed && Boolean(word & FLAG) !== isMaterialise;
    for (let channel = 0; channel < 3; channel++) {
      const value = isOwn ? levels[(word >> (5 * (isMaterialise ? channel : 2 - channel))) & 31] : shared[channel];
      for (let corner = 0; corner < 3; corner++) colors[12 * facet + 4 * corner + channel] = value;
    }
  }
  return colors;
}

function parseBinary(bytes: Uint8Array, file: string, { limits, warn }: ParseOptions): Surface {
  const remedy = 'Export or download the model again';
  if (bytes.length < FIRST_FACET) throw new InputError({ file, problem: 'it is too short to be an STL file', remedy });
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const held = Math.floor((bytes.length - FIRST_FACET) / FACET_BYTES);
  // A writer that streams its output cannot go back to fill in the count.
  const count = view.getUint32(HEADER_BYTES, true) || held;
  if (count > held) {
    throw new InputError({ file, problem: `it is cut short: it declares ${count} facets and holds ${held}`, remedy });
  }
  if (count < held) warn(`${file}: what follows the ${count} facets that it declares is ignored.`);
  checkLimit('triangles', count, limits, { file });
  const positions = new Float32Array(9 * count);
  for (let facet = 0, to = 0; facet < count; facet++) {
    for (let at = FIRST_FACET + FACET_BYTES * facet + 12, end = at + 36; at < end; at += 4) {
      positions[to++] = view.getFloat32(at, true);
    }
  }
  return { geometry: soup(positions, facetColors(bytes, view, count)), parts: [{ object: '' }] };
}

function parseText(scanner: Scanner, { limits }: ParseOptions): Surface {
  const positions = new NumberList(Float64Array);
  const partIndices = new NumberList(Uint32Array);
  const parts: Part[] = [];
  const expect = (keyword: string): void => {
    if (!scanner.next() || !scanner.is(keyword)) scanner.expected(`"${keyword}"`);
  };
  do {
    if (scanner.is('solid')) parts.push({ object: scanner.rest() });
    else if (scanner.is('endsolid') || scanner.is('end') || scanner.is('color')) scanner.skipLine();
    else if (scanner.is('facet')) {
      // The winding decides; the stated normal is often zero or NaN.
      while (scanner.next() && !scanner.is('outer')) if (scanner.is('vertex')) scanner.expected('"outer loop"');
      expect('loop');
      for (let corner = 0; corner < 3; corner++) {
        expect('vertex');
        for (let axis = 0; axis < 3; axis++) positions.push(scanner.measureInLine());
      }
      expect('endloop');
      expect('endfacet');
      partIndices.push(parts.length - 1);
      checkLimit('triangles', partIndices.length, limits, { file: scanner.file });
    } else scanner.expected('"facet" or "endsolid"');
  } while (scanner.next());
  const { values, length } = positions;
  const origin = originFor(length / 3, (vertex, axis) => values[3 * vertex + axis]);
  const nearby = new Float32Array(length).map((_, at) => values[at] - origin[at % 3]);
  return { geometry: soup(nearby), origin, parts, partIndices: partIndices.toArray() };
}

/** Many binary files begin with "solid" too. Their facet count gives them away: its top byte is no character. */
function isText(bytes: Uint8Array): boolean {
  if (!/^\s*solid/i.test(decodeText(bytes.subarray(0, 256)))) return false;
  return isUtf16(bytes) || !bytes.subarray(HEADER_BYTES, FIRST_FACET).some((byte) => byte < 9);
}

export function parseStl(bytes: Uint8Array, file: string, options: ParseOptions): Surface {
  let surface: Surface;
  if (isText(bytes)) {
    const scanner = new Scanner(bytes, file);
    if (!scanner.next() || !scanner.is('solid')) scanner.expected('"solid"');
    surface = parseText(scanner, options);
  } else surface = parseBinary(bytes, file, options);
  if (surface.geometry.indices.length === 0) throw noFaces(file);
  return surface;
}
