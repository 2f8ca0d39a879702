// A directive's typed parameters. It knows which of them were read, so that each of the others gets a warning.
import type { Warn } from '../../platform/errors.ts';
import type { Rgb, Vec3 } from '../../scene/scene.ts';
import { quoted } from '../shared/numbers.ts';
import { grey } from '../shared/paint.ts';
import { type Argument, fail, type Position, type Statement, whereIs } from './lexer.ts';
import {
  blackbody,
  COLOR_SPACES,
  convertColor,
  emittedColor,
  NAMED_SPECTRA,
  piecewise,
  type Refraction,
  reflectedColor,
  refractionOf,
  type Spectrum,
} from './spectra.ts';

export interface Parameter extends Argument {
  type: string;
  name: string;
}

/** How many numbers make one value of each type; 0 for those that take strings. */
const WIDTHS = new Map(
  Object.entries({
    integer: 1,
    float: 1,
    blackbody: 1,
    point2: 2,
    vector2: 2,
    spectrum: 2,
    point3: 3,
    vector3: 3,
    normal: 3,
    rgb: 3,
    bool: 0,
    string: 0,
    texture: 0,
  }),
);
const OLD_TYPES = new Map(Object.entries({ point: 'point3', vector: 'vector3', normal3: 'normal', color: 'rgb' }));
const MOST_WARNINGS = 100;

/** Says each thing once, at the first place where it holds. */
export type Note = (at: Position, message: string) => void;

export function notesTo(warn: Warn): Note {
  const said = new Set<string>();
  return (at, message) => {
    if (said.has(message) || said.size > MOST_WARNINGS) return;
    const text = said.add(message).size > MOST_WARNINGS ? 'further warnings are left out' : message;
    warn(`${at.file}: ${whereIs(at).place}: ${text}.`);
  };
}

function parameterOf(head: Argument, value: Argument | undefined): Parameter {
  const [, written, name] = /^\s*(\w+)\s+(\S+)\s*$/.exec(head.strings.length === 1 ? head.strings[0] : '') ?? [];
  if (!name) fail(head, 'expected a type and a name in quotes, such as "float radius"', 'Put lists in brackets');
  const type = OLD_TYPES.get(written) ?? written;
  const width = WIDTHS.get(type) ?? fail(head, `there is no type ${quoted(written)}`);
  const { numbers, strings } = value ?? fail(head, `${quoted(name)} has no value`);
  const takesStrings = width === 0 || (type === 'spectrum' && strings.length > 0);
  if ((takesStrings ? numbers : strings).length > 0)
    fail(value as Argument, `${quoted(name)} takes ${takesStrings ? 'strings' : 'numbers'}`);
  if (!takesStrings && numbers.length % width !== 0)
    fail(value as Argument, `${quoted(name)} takes numbers in groups of ${width}, but has ${numbers.length}`);
  if (type === 'integer' && !numbers.every(Number.isInteger))
    fail(value as Argument, `${quoted(name)} takes whole numbers`);
  return { ...head, numbers, strings, type, name };
}

export function parametersOf(args: Argument[]): Parameter[] {
  return args.flatMap((head, at) => (at % 2 === 0 ? [parameterOf(head, args[at + 1])] : []));
}

export class Entity {
  readonly at: Position;
  readonly parameters: Parameter[];
  /** Such as `sphere` for a shape. */
  readonly kind: string;
  readonly #label: string;
  readonly #colorSpace: string;
  readonly #note: Note;
  readonly #read = new Set<string>();

  /** Of two parameters with one name, the first counts. */
  constructor(
    { directive, file, line, column }: Statement,
    kind: string | undefined,
    parameters: Parameter[],
    colorSpace: string,
    note: Note,
  ) {
    this.at = { file, line, column };
    this.parameters = parameters;
    this.#colorSpace = colorSpace;
    this.#note = note;
    this.kind = kind ?? this.string('type') ?? fail(this.at, `${directive} needs a "string type"`);
    this.#label = `${directive.replace('MakeNamed', '')} ${quoted(this.kind)}`;
  }

  fail(problem: string, remedy?: string, at = this.at): never {
    return fail(at, `${this.#label}: ${problem}`, remedy);
  }

  note(message: string, at = this.at): void {
    this.#note(at, `${this.#label}: ${message}`);
  }

  find(name: string, ...types: string[]): Parameter | undefined {
    const found = this.parameters.find((parameter) => parameter.name === name && types.includes(parameter.type));
    if (found) this.#read.add(`${found.type} ${name}`);
    return found;
  }

  /** For parameters that cannot change our picture. */
  pass(...names: string[]): void {
    for (const name of names) this.find(name, ...WIDTHS.keys());
  }

  /** Warns of each parameter that nothing has read. */
  finish(): void {
    for (const parameter of this.parameters) {
      const spelled = `${parameter.type} ${parameter.name}`;
      if (!this.#read.has(spelled)) this.note(`${quoted(spelled)} is ignored`, parameter);
    }
  }

  #single(name: string, ...types: string[]): Parameter | undefined {
    const found = this.find(name, ...types);
    const count = found && (found.strings.length || found.numbers.length / (WIDTHS.get(found.type) || 1));
    if (found && count !== 1 && !(found.type === 'spectrum' && found.numbers.length > 2))
      this.fail(`${quoted(name)} takes one value, but has ${count}`, undefined, found);
    return found;
  }

  number(name: string): number | undefined {
    return this.#single(name, 'float', 'integer')?.numbers[0];
  }

  /** A number that makes no sense outside a range. */
  within(name: string, least: number, most = Infinity): number | undefined {
    const value = this.number(name);
    if (value === undefined || (value >= least && value <= most)) return value;
    const range = most < Infinity ? `from ${least} to ${most}` : `${least} or more`;
    return this.fail(
      `${quoted(name)} is ${value}, but must be ${range}`,
      undefined,
      this.find(name, 'float', 'integer'),
    );
  }

  numbers(name: string, ...types: string[]): Float64Array | undefined {
    return this.find(name, ...types)?.numbers;
  }

  point(name: string): Vec3 | undefined {
    const found = this.#single(name, 'point3');
    return found && ([...found.numbers] as Vec3);
  }

  string(name: string, type = 'string'): string | undefined {
    return this.#single(name, type)?.strings[0];
  }

  bool(name: string): boolean | undefined {
    const text = this.string(name, 'bool');
    if (text === undefined || text === 'true' || text === 'false') return text === undefined ? text : text === 'true';
    return this.fail(`${quoted(name)} takes true or false`, undefined, this.find(name, 'bool'));
  }

  #spectrum(parameter: Parameter): Spectrum {
    const { type, numbers, name } = parameter;
    if (type === 'blackbody') return blackbody(numbers[0]);
    if (numbers.length < 4 || numbers.some((nm, at) => at % 2 === 0 && nm <= numbers[at - 2]))
      this.fail(`${quoted(name)} needs two or more wavelengths, in rising order`, undefined, parameter);
    return piecewise(numbers);
  }

  color(name: string, isLight = false): Rgb | undefined {
    const found = this.#single(name, 'rgb', 'spectrum', 'blackbody', 'float');
    if (!found || found.type === 'float') return found && grey(found.numbers[0]);
    if (found.type === 'rgb') return convertColor([...found.numbers] as Rgb, COLOR_SPACES.get(this.#colorSpace));
    const named = NAMED_SPECTRA.get(found.strings[0]);
    return (
      named?.color ?? (isLight || found.type === 'blackbody' ? emittedColor : reflectedColor)(this.#spectrum(found))
    );
  }

  refraction(name: string, otherwise: number): Refraction {
    const found = this.find(name, 'spectrum');
    const dispersion = NAMED_SPECTRA.get(found?.strings[0] ?? '')?.dispersion ?? 0;
    const refraction = found?.numbers.length
      ? refractionOf(this.#spectrum(found))
      : { ior: this.color(name)?.[1] ?? otherwise, dispersion };
    return refraction.ior > 0 ? refraction : this.fail(`${quoted(name)} must be above 0`);
  }
}
