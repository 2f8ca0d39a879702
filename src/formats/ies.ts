// IES LM-63 photometric files, from 1986 to 2019.
import { InputError, type Warn } from '../platform/errors.ts';
import { decodeText } from '../platform/text.ts';
import { degrees, radians } from '../scene/angles.ts';
import { cellOf, type Profile, steradiansOf } from '../scene/beam.ts';

const [TYPE_C, TYPE_B, TYPE_A] = [1, 2, 3];
const BRIGHTEST_CANDELA = 1e18;
/** Types A and B are brought to type C in steps this fine. */
const RESAMPLED_DEGREES = { vertical: 0.5, horizontal: 2 };
const REMEDY = "Download it again from the lamp's maker";

/** In degrees. `planes` has the candela at every vertical angle, for each horizontal one. */
interface Table {
  vertical: number[];
  horizontal: number[];
  planes: number[][];
}

/** The numbers after the TILT line, which may be broken into lines anywhere. */
class Numbers {
  readonly #file: string;
  readonly #text: string;
  readonly #word = /[^\s,\cZ]+/g;
  #at: number;

  constructor(file: string, text: string, start: number) {
    this.#file = file;
    this.#text = text;
    this.#at = start;
    this.#word.lastIndex = start;
  }

  /** At the number that was last read. */
  refuse(problem: string): never {
    const place = `line ${this.#text.slice(0, this.#at).split(/\r\n?|\n/).length}`;
    throw new InputError({ file: this.#file, place, problem, remedy: REMEDY });
  }

  next(expected: string, isValid: (value: number) => boolean = () => true): number {
    const word = this.#word.exec(this.#text) ?? this.refuse(`the file ends where it should have ${expected}`);
    this.#at = word.index;
    const value = Number(word[0]);
    if (Number.isFinite(value) && isValid(value)) return value;
    return this.refuse(`expected ${expected}, not ${JSON.stringify(word[0].slice(0, 20))}`);
  }

  count(what: string): number {
    return this.next(`the number of ${what}`, (value) => Number.isInteger(value) && value > 0);
  }

  /** It grows as they come, since the count may be any. */
  list<Item>(count: number, read: (last: Item | undefined) => Item): Item[] {
    const items: Item[] = [];
    while (items.length < count) items.push(read(items.at(-1)));
    return items;
  }

  angles(count: number, kind: string, least: number, most: number): number[] {
    return this.list<number>(count, (last = least) =>
      this.next(`a ${kind} angle from ${last} to ${most}`, (angle) => angle >= last && angle <= most),
    );
  }
}

/** With its mirror image in the plane at `about` degrees. */
function mirrored({ vertical, horizontal, planes }: Table, about: number): Table {
  const own = horizontal.map((angle, at) => ({ angle, plane: planes[at] }));
  const images = own.flatMap(({ angle, plane }) => (angle === about ? [] : { angle: 2 * about - angle, plane }));
  const all = [...own, ...images].sort((a, b) => a.angle - b.angle);
  return { vertical, horizontal: all.map(({ angle }) => angle), planes: all.map(({ plane }) => plane) };
}

/** From 0 to 360, out of planes that go round once from anywhere. */
function closed({ vertical, horizontal, planes }: Table): Table {
  if (horizontal[0] === 0 && horizontal.at(-1) === 360) return { vertical, horizontal, planes };
  const byAngle = new Map(horizontal.map((angle, at) => [(angle + 360) % 360, planes[at]]));
  const sorted = [...byAngle].sort(([a], [b]) => a - b);
  const [[first, after], [last, before]] = [sorted[0], sorted[sorted.length - 1]];
  const seam = before.map((value, at) => value + ((after[at] - value) * (360 - last)) / (360 - last + first));
  const inner = sorted.filter(([angle]) => angle > 0);
  return {
    vertical,
    horizontal: [0, ...inner.map(([angle]) => angle), 360],
    planes: [seam, ...inner.map(([, plane]) => plane), seam],
  };
}

/** The range of a type C file's horizontal angles says which symmetry it has. */
function unfolded(table: Table): Table {
  const range = `${table.horizontal[0]} ${table.horizontal.at(-1)}`;
  if (range === '0 90') return mirrored(mirrored(table, 90), 180);
  if (range === '0 180') return mirrored(table, 180);
  return closed(range === '90 270' || range === '-90 90' ? mirrored(table, 90) : table);
}

function candelaAt({ vertical, horizontal, planes }: Table, across: number, upward: number): number {
  const [[column, right], [row, up]] = [cellOf(horizontal, across), cellOf(vertical, upward)];
  if (!(Math.min(right, up) > -1e-9 && Math.max(right, up) < 1 + 1e-9)) return 0;
  const within = (plane: number[]): number => plane[row] + up * (plane[row + 1] - plane[row]);
  return within(planes[column]) + right * (within(planes[column + 1]) - within(planes[column]));
}

/**
 * Floodlights (B) and vehicle lamps (A) count both angles from the beam's axis, which becomes the nadir. The lamp's top
 * becomes horizontal angle 0. Type A's poles lie above and below the lamp, and type B's to its sides.
 */
function asTypeC(given: Table, type: number): Table {
  const table = given.horizontal[0] === 0 ? mirrored(given, 0) : given;
  const steps = (end: number, step: number): number[] => Array.from({ length: end / step + 1 }, (_, at) => at * step);
  const [vertical, horizontal] = [steps(180, RESAMPLED_DEGREES.vertical), steps(360, RESAMPLED_DEGREES.horizontal)];
  const planes = horizontal.map(radians).map((around) =>
    vertical.map(radians).map((off) => {
      const [ahead, up, right] = [Math.cos(off), Math.sin(off) * Math.cos(around), -Math.sin(off) * Math.sin(around)];
      return type === TYPE_A
        ? candelaAt(table, degrees(Math.atan2(right, ahead)), degrees(Math.asin(up)))
        : candelaAt(table, degrees(Math.asin(right)), degrees(Math.atan2(up, ahead)));
    }),
  );
  return { vertical, horizontal, planes };
}

function readTable(numbers: Numbers): Table {
  numbers.next('the number of lamps');
  numbers.next('the lumens of a lamp');
  const multiplier = numbers.next('a multiplier above 0', (value) => value > 0);
  const rows = numbers.next('two or more vertical angles', (value) => Number.isInteger(value) && value > 1);
  const columns = numbers.count('horizontal angles');
  const type = numbers.next('a photometric type of 1, 2 or 3', (value) => [TYPE_A, TYPE_B, TYPE_C].includes(value));
  if (type !== TYPE_C && columns < 2) numbers.refuse('photometry of type A or B needs two horizontal angles or more');
  for (const what of ['units', 'width', 'length', 'height', 'ballast factor', 'file type', 'watts']) {
    numbers.next(`the lamp's ${what}`);
  }
  const vertical = numbers.angles(rows, 'vertical', type === TYPE_C ? 0 : -180, 180);
  const horizontal = numbers.angles(columns, 'horizontal', -180, 360);
  // A meter's noise may leave a dark direction a little below 0.
  const candela = (): number =>
    Math.max(0, multiplier * numbers.next('a value in candela', (value) => multiplier * value < BRIGHTEST_CANDELA));
  const table = { vertical, horizontal, planes: numbers.list(columns, () => numbers.list(rows, candela)) };
  return type === TYPE_C ? unfolded(table) : asTypeC(table, type);
}

export function readIes(bytes: Uint8Array, file: string, warn: Warn): Profile {
  const text = decodeText(bytes, file);
  const tilt = /^[ \t]*TILT[ \t]*=[ \t]*(.*)/im.exec(text);
  if (!tilt) {
    const remedy = 'Give a photometric file in the IES LM-63 format';
    throw new InputError({ file, problem: 'it has no line that starts with "TILT="', remedy });
  }
  const numbers = new Numbers(file, text, tilt.index + tilt[0].length);
  if (/^INCLUDE\s*$/i.test(tilt[1])) {
    numbers.next("the lamp's orientation");
    numbers.list(2 * numbers.count('tilt angles'), () => numbers.next('a tilt angle or factor'));
  }
  if (!/^NONE\s*$/i.test(tilt[1])) warn(`${file}: the lamp's output does not change with its tilt.`);

  const { vertical, horizontal, planes } = readTable(numbers);
  const candela = planes.flat();
  const peakCandela = candela.reduce((most, value) => Math.max(most, value));
  const table = {
    verticalRadians: Float32Array.from(vertical, radians),
    horizontalRadians: Float32Array.from(horizontal, radians),
    shares: Float32Array.from(candela, (value) => value / peakCandela),
  };
  const steradians = steradiansOf(table);
  if (!(steradians > 0)) numbers.refuse('the lamp gives no light in any direction');
  return { file, ...table, peakCandela, steradians };
}
