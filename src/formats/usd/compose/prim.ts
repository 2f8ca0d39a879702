// A composed prim: what all its opinions add up to.
import type { Clock, Numbers, PrimSpec, Value } from '../layer/layer.ts';
import { Attribute, isNumbers } from './attribute.ts';
import { chainClocks, type FoundLayer } from './layer-stacks.ts';
import { composeList } from './list-edits.ts';
import { lineage, pathOnStage, type Source, strongestFirst } from './sources.ts';

interface Opinion {
  spec: PrimSpec;
  layer: FoundLayer;
  /** To the stage's. */
  clock: Clock;
  source: Source;
}

export class Prim {
  readonly name: string;
  readonly source: Source;
  readonly parent?: Prim;
  /** Strongest first. */
  readonly opinions: Opinion[];
  /** The active ones. Instances of one prototype share the map, whose prims lie below the first of them. */
  children = new Map<string, Prim>();

  constructor(name: string, source: Source, parent?: Prim) {
    this.name = name;
    this.source = source;
    this.parent = parent;
    this.opinions = strongestFirst(source).flatMap((own) =>
      own.specs.map(({ spec, layer, clock }) => ({ spec, layer, clock: chainClocks(own.clock, clock), source: own })),
    );
  }

  get path(): string {
    return this.source.site;
  }

  get typeName(): string {
    return this.opinions.find(({ spec }) => spec.typeName)?.spec.typeName ?? '';
  }

  /** To inherit from a class does not make a prim one, if anything else defines it. */
  get specifier(): PrimSpec['specifier'] {
    const defining = this.opinions.filter(({ spec }) => spec.specifier !== 'over');
    const isInherited = ({ spec, source }: Opinion): boolean =>
      spec.specifier === 'class' && lineage(source).some(({ arc, levelsUp }) => arc === 'inherits' && levelsUp === 0);
    return (defining.find((opinion) => !isInherited(opinion)) ?? defining[0])?.spec.specifier ?? 'over';
  }

  /** Sorted, since the forms of a file list them in different orders. */
  propertyNames(prefix: string): string[] {
    const names = this.opinions.flatMap(({ spec }) =>
      [...spec.properties.keys()].filter((name) => name.startsWith(prefix)),
    );
    return [...new Set(names)].sort();
  }

  /** Of the prim, or of one of its properties. */
  metadata(key: string, property?: string): Value | undefined {
    for (const { spec } of this.opinions) {
      const value = (property === undefined ? spec : spec.properties.get(property))?.metadata?.get(key);
      if (value !== undefined) return value;
    }
    return undefined;
  }

  get apiSchemas(): string[] {
    return composeList(this.opinions, ({ spec }) => spec.apiSchemas, String);
  }

  get inactiveIds(): number[] {
    return composeList(this.opinions, ({ spec }) => spec.inactiveIds, Number);
  }

  /** Of a relationship, or the connections of an attribute. */
  targets(name: string): string[] {
    return composeList(
      this.opinions,
      ({ spec }) => spec.properties.get(name)?.targets,
      (path, { source }) => pathOnStage(path, source),
    );
  }

  /** Undefined if it has no value, or that is blocked. */
  attribute(name: string): Attribute | undefined {
    for (const { spec, clock, layer } of this.opinions) {
      const property = spec.properties.get(name);
      if (property?.samples) return new Attribute(property, clock, layer);
      if (property?.value) return property.value() === null ? undefined : new Attribute(property, clock, layer);
    }
    return undefined;
  }

  /** Its values at one time code. */
  at(timeCode: number): Moment {
    return new Moment(this, timeCode);
  }
}

/** Reads attributes by type: a value of another type counts as none. */
export class Moment {
  readonly prim: Prim;
  readonly timeCode: number;
  /** Those that were read, of this prim and of those reached through `of`. */
  readonly used: Attribute[];

  constructor(prim: Prim, timeCode: number, used: Attribute[] = []) {
    this.prim = prim;
    this.timeCode = timeCode;
    this.used = used;
  }

  of(prim: Prim, timeCode = this.timeCode): Moment {
    return new Moment(prim, timeCode, this.used);
  }

  value(name: string): Value | undefined {
    const attribute = this.prim.attribute(name);
    if (attribute) this.used.push(attribute);
    return attribute?.at(this.timeCode);
  }

  /** One that is not finite counts as none. */
  number(name: string): number | undefined {
    const value = this.value(name);
    return typeof value === 'number' && Number.isFinite(Math.fround(value)) ? value : undefined;
  }

  /** An empty array counts as none. */
  numbers(name: string): Numbers | undefined {
    const value = this.value(name);
    if (typeof value === 'number') return Float64Array.of(value);
    return isNumbers(value) && value.length > 0 ? value : undefined;
  }

  text(name: string): string | undefined {
    const value = this.value(name);
    return typeof value === 'string' ? value : undefined;
  }

  texts(name: string): string[] | undefined {
    const value = this.value(name);
    return Array.isArray(value) ? value : undefined;
  }
}
