// Point clouds as text: a row for each point, which starts with x, y and z. No standard says what follows.
import { InputError } from '../../platform/errors.ts';
import { checkVertexLimit } from '../../scene/limits.ts';
import { pointCloud } from '../../scene/strands.ts';
import { NumberList } from '../shared/numbers.ts';
import { Scanner } from '../shared/scanner.ts';
import { NO_FACES } from './strands.ts';
import { linearColor, noFaces, originFor, type ParseOptions, type Surface } from './surface.ts';

const [SPACE, QUOTE, COMMA, SEMICOLON] = [32, 34, 44, 59];
const MOST_HEADER_LINES = 32;
/** No colour comes later in a row. */
const MOST_COLUMNS = 16;
const JUDGED_ROWS = 1000;

/** Commas part the columns, unless semicolons do: then they are decimal points. */
function withSpaces(bytes: Uint8Array): Uint8Array {
  const comma = bytes.subarray(0, 4096).includes(SEMICOLON) ? '.'.charCodeAt(0) : SPACE;
  if (comma === SPACE && !bytes.includes(COMMA)) return bytes;
  return bytes.map((byte) => (byte === COMMA ? comma : byte === SEMICOLON || byte === QUOTE ? SPACE : byte));
}

/** Moves to the first row, and gives the words of the last line before it that names the columns. */
function readHeader(scanner: Scanner): { names: string[]; width: number } {
  let names: string[] = [];
  for (let line = 0; scanner.next(); line++) {
    const { start } = scanner;
    const words: string[] = [];
    do words.push(scanner.word().toLowerCase().replace(/^\/+/, ''));
    while (words.length <= MOST_COLUMNS && scanner.nextInLine());
    const isNumber = words.map((word) => word !== '' && (!Number.isNaN(Number(word)) || /^[-+]?(nan|inf)/.test(word)));
    if (isNumber[0] && isNumber[1] && isNumber[2]) {
      scanner.end = start;
      const width = isNumber.includes(false) ? isNumber.indexOf(false) : words.length;
      return { names, width: Math.min(width, MOST_COLUMNS) };
    }
    if (line > 1 && /^[a-z]{1,2}$/.test(words[0]) && isNumber[1] && isNumber[2] && isNumber[3]) {
      scanner.fail('it lists the atoms of a molecule, and not a point cloud', 'Export the molecule as a mesh');
    }
    if (line >= MOST_HEADER_LINES) scanner.expected('a row that starts with x, y and z');
    if (words.includes('x')) names = words.filter(Boolean);
    scanner.skipLine();
  }
  throw noFaces(scanner.file);
}

/** Which of the columns after x, y and z is red, with green and blue behind it; or -1. */
function findRed(rest: NumberList<Float32Array>, width: number, names: string[]): number {
  if (names.length > 0) return Math.max(-1, names.findIndex((name) => /^(r|rf|red)$/.test(name)) - 3);
  const count = Math.min(rest.length / width, JUDGED_ROWS);
  const step = Math.floor(rest.length / width / count);
  const rows = Array.from({ length: count }, (_, row) => [
    ...rest.values.subarray(row * step * width, (row * step + 1) * width),
  ]);
  const isColor = (first: number): boolean => {
    const triples = rows.map((row) => row.slice(first, first + 3));
    const values = triples.flat().filter((value) => !Number.isNaN(value));
    const isNormal = triples.every((triple) => Math.abs(Math.hypot(...triple) - 1) < 0.01);
    const fits =
      values.every((value) => value >= 0 && value <= 1) || values.every((value) => value === (value & 0xffff));
    return first + 3 <= width && fits && !isNormal;
  };
  // With one column more, that is an intensity before the colour, or an alpha after it which never changes.
  const endsInAlpha = rows.every((row) => row[3] === rows[0][3] && (row[3] === 1 || row[3] === 255));
  return (width % 3 === 1 && !endsInAlpha ? [1, 0, 4, 3] : [0, 3]).find(isColor) ?? -1;
}

function colorsOf({ values, length }: NumberList<Float32Array>, width: number, red: number): Float32Array {
  let most = 0;
  for (let at = red; at < length; at += width) {
    for (let channel = at; channel < at + 3; channel++) if (values[channel] > most) most = values[channel];
  }
  const full = most > 255 ? 65535 : most > 2 ? 255 : 1;
  const colors = new Float32Array((4 * length) / width);
  return colors.map((_, at) => (at % 4 < 3 ? linearColor(values[(at >> 2) * width + red + (at % 4)] / full) : 1));
}

export function parseXyz(bytes: Uint8Array, file: string, { limits }: ParseOptions): Surface {
  const scanner = new Scanner(withSpaces(new Scanner(bytes, file).bytes), file);
  const { names, width } = readHeader(scanner);
  if (names.length > 0 && names.slice(0, 3).join('') !== 'xyz') {
    throw new InputError({
      file,
      problem: 'its first columns are not x, y and z',
      remedy: 'Export it with those first',
    });
  }
  const [places, rest] = [new NumberList(Float64Array), new NumberList(Float32Array)];
  while (scanner.next()) {
    const x = scanner.measure();
    // In PTS, each scan starts with its count.
    if (!scanner.nextInLine() && Number.isInteger(x)) continue;
    places.push(x);
    places.push(scanner.measure());
    places.push(scanner.measureInLine());
    for (let column = 3; column < width; column++) rest.push(scanner.measureInLine());
    scanner.skipLine();
  }
  checkVertexLimit(places.length / 3, limits, { file });
  const origin = originFor(places.length / 3, (vertex, axis) => places.values[3 * vertex + axis]);
  const positions = new Float32Array(places.length).map((_, at) => places.values[at] - origin[at % 3]);
  const red = width >= 6 ? findRed(rest, width - 3, names) : -1;
  const colors = red >= 0 && red + 6 <= width ? colorsOf(rest, width - 3, red) : undefined;
  return {
    geometry: NO_FACES,
    origin,
    parts: [{ object: '' }],
    strands: [{ part: 0, geometry: pointCloud({ positions, colors }) }],
  };
}
