// Follows a scene's directives, and keeps each thing with the state in which it was declared. A name may be used
// before it is defined, so nothing is looked up here.
import { checkLimit, type Limits } from '../../scene/limits.ts';
import { identity } from '../../scene/matrix.ts';
import type { Matrix4 } from '../../scene/scene.ts';
import { quoted } from '../shared/numbers.ts';
import { Entity, type Note, type Parameter, parametersOf } from './entity.ts';
import { fail, type Position, type Statement, whereIs } from './lexer.ts';
import { COLOR_SPACES } from './spectra.ts';
import { inverseOf, TRANSFORM_DIRECTIVES, transformAfter } from './transforms.ts';

export interface Reference {
  name: string;
  at: Position;
}

type Time = 'transform' | 'endTransform';
export type Transforms = Record<Time, Matrix4>;

const IDENTITY = identity();
const UNMOVED: Transforms = { transform: IDENTITY, endTransform: IDENTITY };

/** Never changed: each directive makes a new one. */
export interface State {
  transform: Matrix4;
  /** Where it has got to at the second of the `transformTimes`. */
  endTransform: Matrix4;
  /** The one of those two that directives change, if they do not change both. */
  active?: Time;
  isReversed?: boolean;
  material?: Entity | Reference;
  areaLight?: Entity;
  inside?: Reference;
  outside?: Reference;
  colorSpace: string;
  /** From `Attribute`, by their target. */
  defaults: Record<string, Parameter[]>;
}

export interface Placed {
  entity: Entity;
  state: State;
}

const BLOCKS = ['Attribute', 'Transform', 'Object'];
const SETTINGS = ['Film', 'Sampler', 'PixelFilter', 'Integrator', 'Accelerator'];
const TARGETS = ['shape', 'light', 'material', 'medium', 'texture'];

/** A statement's first arguments, which are names. Only one that takes parameters may have more. */
export function namesOf(statement: Statement, count: number, takesParameters = false): string[] {
  const { directive, args } = statement;
  if (args.length > count && !takesParameters)
    fail(args[count], `expected a directive, since ${directive} takes no more`);
  return Array.from({ length: count }, (_, index) =>
    args[index]?.strings.length === 1
      ? args[index].strings[0]
      : fail(args[index] ?? statement, `${directive} takes ${count === 1 ? 'a name' : `${count} names`} in quotes`),
  );
}

export class Description {
  camera?: Placed;
  /** By directive. */
  readonly settings = new Map<string, Entity>();
  readonly lights: Placed[] = [];
  readonly shapes: Placed[] = [];
  readonly objects = new Map<string, Placed[]>();
  readonly instances: (Reference & Transforms)[] = [];
  readonly materials = new Map<string, Entity>();
  readonly media = new Map<string, Entity>();
  /** The transform at each texture's definition. */
  readonly textureSpaces = new Map<Entity, State['transform']>();
  readonly worldFromMedium = new Map<Entity, Matrix4>();
  readonly textures = { float: new Map<string, Entity>(), spectrum: new Map<string, Entity>() };
  /** For each parameter that may name a spectrum's file. */
  readonly namedSpectra: Parameter[] = [];
  /** In seconds. */
  transformTimes = [0, 1];
  state: State = { ...UNMOVED, colorSpace: 'srgb', defaults: {} };
  readonly #note: Note;
  readonly #limits?: Partial<Limits>;
  readonly #blocks: { kind: string; at: Position; state: State }[] = [];
  readonly #systems = new Map<string, Transforms>();
  #object?: Placed[];
  #inWorld = false;

  constructor(note: Note, limits?: Partial<Limits>) {
    this.#note = note;
    this.#limits = limits;
  }

  take(statement: Statement): void {
    const { directive } = statement;
    const transform = transformAfter(statement, this.state.transform);
    const [, block, edge] = /^(.*)(Begin|End)$/.exec(directive) ?? [];
    if (transform) {
      const isStill = this.state.endTransform === this.state.transform;
      this.#setTransforms({
        transform,
        endTransform: (!isStill && transformAfter(statement, this.state.endTransform)) || transform,
      });
    } else if (BLOCKS.includes(block)) edge === 'Begin' ? this.#begin(block, statement) : this.#end(block, statement);
    else if (SETTINGS.includes(directive)) this.settings.set(directive, this.#entity(statement));
    else if (Object.hasOwn(this.#actions, directive)) this.#actions[directive](statement);
    else {
      const known = [...Object.keys(this.#actions), ...SETTINGS, ...TRANSFORM_DIRECTIVES, 'Include', 'Import'];
      const meant = known.find((name) => name.toLowerCase() === directive.toLowerCase());
      fail(statement, `there is no directive ${quoted(directive)}`, meant && `Write ${meant}`);
    }
  }

  finish(file: string): void {
    const open = this.#blocks.at(-1);
    if (open) fail(open.at, `this ${open.kind}Begin is never ended`, 'Check that the file is whole');
    if (!this.#inWorld)
      fail({ file, line: 1, column: 1 }, 'the scene has no WorldBegin', 'Name the main file of a pbrt-v4 scene');
  }

  readonly #actions: Record<string, (statement: Statement) => unknown> = {
    WorldBegin: (statement) => {
      namesOf(statement, 0);
      if (this.#inWorld) fail(statement, 'the world has begun already');
      this.#inWorld = true;
      this.#change({ ...UNMOVED, active: undefined });
      this.#systems.set('world', UNMOVED);
    },
    WorldEnd: (statement) => this.#note(statement, 'WorldEnd belongs to pbrt-v3, and is ignored'),
    Camera: (statement) => {
      this.camera = { entity: this.#entity(statement), state: this.state };
      const [transform, endTransform] = [this.state.transform, this.state.endTransform].map((m) =>
        inverseOf(m, statement),
      );
      this.#systems.set('camera', { transform, endTransform });
    },
    Option: (statement) => {
      for (const option of parametersOf(statement.args)) this.#note(option, `Option ${quoted(option.name)} is ignored`);
    },
    ColorSpace: (statement) => {
      const [colorSpace] = namesOf(statement, 1);
      if (!COLOR_SPACES.has(colorSpace))
        fail(statement, `there is no colour space ${quoted(colorSpace)}`, `Use ${[...COLOR_SPACES.keys()].join(', ')}`);
      this.#change({ colorSpace });
    },
    CoordinateSystem: (statement) => this.#systems.set(namesOf(statement, 1)[0], this.state),
    CoordSysTransform: (statement) => {
      const [name] = namesOf(statement, 1);
      const system = this.#systems.get(name);
      if (system) this.#change({ transform: system.transform, endTransform: system.endTransform });
      else this.#note(statement, `there is no coordinate system ${quoted(name)}, so the transform stays`);
    },
    TransformTimes: (statement) => {
      this.transformTimes = statement.args.flatMap(({ numbers }) => [...numbers]);
      if (this.transformTimes.length !== 2) fail(statement, 'TransformTimes takes 2 numbers');
    },
    ActiveTransform: (statement) => {
      const [time] = namesOf(statement, 1);
      if (!['All', 'StartTime', 'EndTime'].includes(time))
        fail(statement, 'ActiveTransform takes All, StartTime or EndTime');
      this.#change({ active: time === 'All' ? undefined : time === 'EndTime' ? 'endTransform' : 'transform' });
    },
    ReverseOrientation: (statement) => {
      namesOf(statement, 0);
      this.#change({ isReversed: !this.state.isReversed });
    },
    Attribute: (statement) => {
      const { kind, parameters } = this.#entity(statement);
      if (!TARGETS.includes(kind)) fail(statement, `Attribute takes one of ${TARGETS.join(', ')}`);
      const kept = this.state.defaults[kind]?.filter((old) => !parameters.some(({ name }) => name === old.name));
      this.#change({ defaults: { ...this.state.defaults, [kind]: [...parameters, ...(kept ?? [])] } });
    },
    Material: (statement) => this.#change({ material: this.#entity(statement, 'material') }),
    NamedMaterial: (statement) => this.#change({ material: { name: namesOf(statement, 1)[0], at: statement } }),
    MakeNamedMaterial: (statement) => this.#define(this.materials, statement, this.#entity(statement, 'material')),
    MakeNamedMedium: (statement) => {
      const entity = this.#entity(statement, 'medium');
      this.#define(this.media, statement, entity);
      this.worldFromMedium.set(entity, this.state.transform);
    },
    MediumInterface: (statement) => {
      const names = namesOf(statement, statement.args.length > 1 ? 2 : 1);
      const [inside, outside] = [names[0], names.at(-1)].map((name) => (name ? { name, at: statement } : undefined));
      this.#change({ inside, outside });
    },
    Texture: (statement) => {
      const [, type] = namesOf(statement, 3, true);
      if (!['float', 'spectrum', 'color'].includes(type)) fail(statement.args[1], 'a texture is "float" or "spectrum"');
      const texture = this.#entity(statement, 'texture', 3);
      this.#define(this.textures[type === 'float' ? type : 'spectrum'], statement, texture);
      this.textureSpaces.set(texture, this.state.transform);
    },
    LightSource: (statement) => this.#place(this.lights, statement, 'light'),
    AreaLightSource: (statement) => this.#change({ areaLight: this.#entity(statement, 'light') }),
    Shape: (statement) => this.#place(this.#object ?? this.shapes, statement, 'shape'),
    ObjectInstance: (statement) => {
      if (this.#object) fail(statement, 'an object cannot hold an instance');
      const { file, line, column } = statement;
      this.instances.push({
        name: namesOf(statement, 1)[0],
        at: { file, line, column },
        transform: this.state.transform,
        endTransform: this.state.endTransform,
      });
      checkLimit('instances', this.instances.length, this.#limits, whereIs(statement));
    },
  };

  #change(changes: Partial<State>): void {
    this.state = { ...this.state, ...changes };
  }

  #setTransforms(transforms: Transforms): void {
    const { active } = this.state;
    this.#change(active ? { [active]: transforms[active] } : transforms);
  }

  #entity(statement: Statement, target = '', nameCount = 1): Entity {
    const kind = namesOf(statement, nameCount, true).at(-1);
    const own = parametersOf(statement.args.slice(nameCount));
    for (const parameter of own)
      if (parameter.type === 'spectrum' && parameter.strings.length > 0) this.namedSpectra.push(parameter);
    const { defaults, colorSpace } = this.state;
    const isNamed = statement.directive.startsWith('MakeNamed');
    return new Entity(
      statement,
      isNamed ? undefined : kind,
      own.concat(defaults[target] ?? []),
      colorSpace,
      this.#note,
    );
  }

  #place(list: Placed[], statement: Statement, target: string): void {
    if (!this.#inWorld) fail(statement, `${statement.directive} must come after WorldBegin`);
    list.push({ entity: this.#entity(statement, target), state: this.state });
    checkLimit('instances', list.length, this.#limits, whereIs(statement));
  }

  #define<Value>(named: Map<string, Value>, statement: Statement, value: Value): void {
    const [name] = namesOf(statement, 1, true);
    if (named.has(name)) fail(statement, `${quoted(name)} is defined already`, 'Give each its own name');
    named.set(name, value);
  }

  #begin(kind: string, statement: Statement): void {
    namesOf(statement, kind === 'Object' ? 1 : 0);
    checkLimit(
      'nodeDepth',
      this.#blocks.push({ kind, at: statement, state: this.state }),
      this.#limits,
      whereIs(statement),
    );
    if (kind !== 'Object') return;
    if (this.#object) fail(statement, 'an object cannot be defined inside another');
    this.#object = [];
    this.#define(this.objects, statement, this.#object);
  }

  #end(kind: string, statement: Statement): void {
    namesOf(statement, 0);
    const open = this.#blocks.pop() ?? fail(statement, `this ${kind}End has no ${kind}Begin`);
    if ((open.kind === 'Object') !== (kind === 'Object'))
      fail(statement, `expected ${open.kind}End, for the ${open.kind}Begin in line ${open.at.line}`);
    if (kind === 'Object') this.#object = undefined;
    this.state = open.state;
  }
}
