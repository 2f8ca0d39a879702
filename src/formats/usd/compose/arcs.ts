// Follows the arcs that are written on a prim, and those that they lead to, until its tree of sources is whole.
import { InputError, type Warn } from '../../../platform/errors.ts';
import { variantStep } from '../layer/layer.ts';
import { chainClocks, clockBetween, type LayerStacks } from './layer-stacks.ts';
import { composeList } from './list-edits.ts';
import { isWithin, pathOfSite, type Renaming, renamed, reversed, siteAbove, throughVariants } from './paths.ts';
import { earlierSelection, specsAround, type VariantSet } from './selections.ts';
import {
  adopt,
  allSources,
  isClass,
  lineage,
  localSources,
  type Source,
  type StackedSpec,
  specsAbove,
  specsAt,
  strongestFirst,
} from './sources.ts';

export interface ArcContext {
  stacks: LayerStacks;
  warn: Warn;
  /** The user's choice among the variants that a prim offers in a set, if any. */
  choose(path: string, set: string, offered: string[]): string | undefined;
}

/** Real prims have tens of sources. Arcs that fork again and again could otherwise take for ever. */
const MOST_SOURCES = 1000;
const MOST_NESTED_ARCS = 200;
/** In the order in which they are done. A class that is met twice stays where it was met first. */
const STEPS = ['references', 'payload', 'inherits', 'specializes', 'implied'] as const;

/** The work on the sources below `top`, for the prim that lies `levelsUp` above theirs. */
interface Round {
  top: Source;
  levelsUp: number;
  waiting: Record<(typeof STEPS)[number], Source[]>;
  skipsRepeats: boolean;
}

type NewSource = Pick<Source, 'arc' | 'stack' | 'site' | 'position' | 'keepsOthers' | 'origin' | 'isMuted'> &
  Partial<Pick<Source, 'clock' | 'levelsUp'>> & { parent: Source };

const related = (a: string, b: string): boolean => isWithin(a, b) || isWithin(b, a);
const lastSteps = (site: string, levels: number): string => site.slice(siteAbove(site, levels)?.length);

function mute(source: Source): void {
  source.isMuted = true;
  source.specs = [];
}

export function hasArcs({ spec }: StackedSpec): boolean {
  return Boolean(spec.references ?? spec.payload ?? spec.inherits ?? spec.specializes ?? spec.variantSets);
}

/** The source whose classes must be implied anew when `source` joins: the instance at the head of its hierarchy. */
function instanceOf(source: Source): Source {
  let instance = source;
  while (isClass(instance) && instance.parent) {
    let head = instance;
    while (head.parent?.parent && isClass(head.parent) && head.parent.levelsUp === instance.levelsUp)
      head = head.parent;
    instance = head.parent ?? head;
    if (isClass(instance) && isWithin(pathOfSite(head.site), instance.from)) break;
  }
  return instance;
}

export class ArcFollower {
  readonly #context: ArcContext;
  readonly #root: Source;
  readonly #sets: VariantSet[] = [];
  #count = 0;

  constructor(root: Source, context: ArcContext) {
    this.#root = root;
    this.#context = context;
  }

  /** Variants come last, since any other arc may bring their selection. */
  async follow(): Promise<void> {
    await this.#work(this.#round(this.#root, 0, false));
    for (let next = this.#nextVariant(); next; next = this.#nextVariant()) {
      const [{ source: parent, levelsUp, name, position }, variant] = next;
      const site = `${siteAbove(parent.site, levelsUp)}/${variantStep(name, variant)}${lastSteps(parent.site, levelsUp)}`;
      const round = this.#round(this.#root, 0, false, []);
      await this.#add(
        { arc: 'variant', parent, stack: parent.stack, site, position, keepsOthers: true, levelsUp },
        round,
      );
      await this.#work(round);
    }
  }

  #nextVariant(): [VariantSet, string] | undefined {
    if (this.#sets.length === 0) return undefined;
    const ranks = new Map(strongestFirst(this.#root).map((source, rank) => [source, rank]));
    const rankOf = ({ source, levelsUp }: VariantSet): number => (ranks.get(source) ?? 0) - (levelsUp ? ranks.size : 0);
    this.#sets.sort((a, b) => rankOf(a) - rankOf(b) || b.levelsUp - a.levelsUp || a.position - b.position);
    for (const [at, set] of this.#sets.entries()) {
      const specs = specsAround(set, this.#root).map(({ spec }) => spec);
      const steps = specs.flatMap(({ variants }) => [...(variants?.keys() ?? [])]);
      const offered = steps
        .filter((step) => step.startsWith(`{${set.name}=`))
        .map((step) => step.slice(set.name.length + 2, -1));
      const variant =
        this.#context.choose(this.#root.site, set.name, offered) ??
        earlierSelection(set, this.#root) ??
        specs.find(({ selections }) => selections?.has(set.name))?.selections?.get(set.name);
      if (variant && !variant.includes('/') && !set.source.isMuted) return [this.#sets.splice(at, 1)[0], variant];
    }
    return undefined;
  }

  #round(top: Source, levelsUp: number, skipsRepeats: boolean, sources = allSources(top)): Round {
    const waiting = { references: [], payload: [], inherits: [], specializes: [], implied: [] };
    const round = { top, levelsUp, skipsRepeats, waiting };
    for (const source of sources) this.#enrol(source, round);
    return round;
  }

  #enrol(source: Source, { levelsUp, waiting }: Round): void {
    const specs = specsAbove(source, levelsUp);
    for (const step of STEPS)
      if (step !== 'implied' && specs.some(({ spec }) => spec[step])) waiting[step].push(source);
    for (const [position, name] of composeList(specs, ({ spec }) => spec.variantSets, String).entries()) {
      this.#sets.push({ source, levelsUp, name, position });
    }
  }

  async #work(round: Round): Promise<void> {
    for (;;) {
      const step = STEPS.find((name) => round.waiting[name].length > 0);
      if (!step) return;
      // Classes are implied from the inside outward.
      if (step === 'implied') round.waiting.implied.sort((a, b) => lineage(b).length - lineage(a).length);
      const source = round.waiting[step].shift() as Source;
      if (step === 'references' || step === 'payload') await this.#addReferences(source, step, round);
      else if (step !== 'implied') await this.#addClasses(source, step, round);
      else if (source !== round.top && source.parent) {
        await this.#imply(source, source.parent, (path) => renamed(path, { ...source, keepsOthers: true }), round);
      }
    }
  }

  async #addReferences(parent: Source, arc: 'references' | 'payload', round: Round): Promise<void> {
    const references = composeList(
      specsAbove(parent, round.levelsUp),
      ({ spec }) => spec[arc],
      (reference, by) => ({ ...reference, by }),
      ({ asset, path, offset, scale, by }) =>
        `${asset && this.#context.stacks.keyOf(asset, by.layer)} ${path} ${offset} ${scale}`,
    );
    const place = pathOfSite(siteAbove(parent.site, round.levelsUp) ?? '');
    for (const [position, { asset, path: written, by, ...shift }] of references.entries()) {
      const stack = asset ? await this.#context.stacks.named(asset, by.layer, place) : parent.stack;
      if (!stack) continue;
      const { layer } = stack[0];
      const path = written || String(layer.root.metadata.get('defaultPrim') ?? '').replace(/^\/?(?=.)/, '/');
      const own = clockBetween(by.layer, asset ? layer : by.layer, shift);
      const clock = chainClocks(parent.clock, chainClocks(by.clock, own));
      const site = path + lastSteps(parent.site, round.levelsUp);
      const isPrim = /^(\/[^/.{]+)+$/.test(path);
      const added =
        isPrim && (await this.#add({ arc, parent, stack, site, position, clock, keepsOthers: !asset }, round));
      if (isPrim && (!added || path.lastIndexOf('/') > 0 || specsAt(stack, path).length > 0)) continue;
      const lack = path ? `has no prim ${path}` : 'names no default prim';
      this.#context.warn(`${by.layer.file}: ${place}: a reference is skipped, since ${layer.file} ${lack}.`);
    }
  }

  async #addClasses(parent: Source, arc: 'inherits' | 'specializes', round: Round): Promise<void> {
    const paths = composeList(specsAbove(parent, round.levelsUp), ({ spec }) => spec[arc], String);
    for (const [position, path] of paths.entries()) {
      if (!/^(\/[^/.{]+)+$/.test(path)) continue;
      const site = throughVariants(path + lastSteps(parent.site, round.levelsUp), parent.site);
      if (parent.children.some((child) => child.arc === arc && child.site === site)) continue;
      await this.#add({ arc, parent, stack: parent.stack, site, position, keepsOthers: true }, round);
    }
  }

  /** What a referenced prim inherits, the prim that refers to it inherits too, from its own layer stack. */
  async #imply(
    inner: Source,
    outer: Source,
    outward: (path: string) => string | undefined,
    round: Round,
  ): Promise<void> {
    const isStart = inner.parent === outer;
    for (const origin of inner.children.filter(isClass)) {
      // A class of a class is implied with the rest of its hierarchy, from their instance.
      if (isStart && isClass(inner) && inner.levelsUp === origin.levelsUp) continue;
      const path = outward(pathOfSite(origin.site));
      if (path === undefined) continue;
      const site = throughVariants(path, outer.site);
      const { arc, position } = origin;
      const isMuted = site === outer.site || (site === origin.site && outer.stack === origin.stack);
      const levelsUp = isStart ? Math.min(inner.levelsUp, origin.levelsUp) : origin.levelsUp;
      const made = { arc, parent: outer, stack: outer.stack, site, position, origin, isMuted, keepsOthers: true };
      const implied =
        outer.children.find((child) => child.arc === arc && child.site === site) ??
        (await this.#add({ ...made, levelsUp: Math.min(levelsUp, round.levelsUp) }, round));
      if (!implied) continue;
      const through = (nested: string): string | undefined => {
        const above = renamed(nested, origin);
        const outside = above && outward(above);
        return outside && renamed(outside, reversed(implied));
      };
      await this.#imply(origin, implied, through, round);
    }
  }

  #refuse(made: NewSource, problem: string): never {
    const { layer } = made.parent.specs[0] ?? made.parent.stack[0];
    const remedy = 'Remove one of those arcs';
    throw new InputError({ file: layer.file, place: pathOfSite(made.parent.site), problem, remedy });
  }

  #checkArc(made: NewSource, { from, to }: Renaming): void {
    const { arc, parent, stack, site, origin } = made;
    const line = lineage(parent);
    if (++this.#count > MOST_SOURCES) this.#refuse(made, `its arcs lead to more than ${MOST_SOURCES} places`);
    if (arc === 'variant' || origin) return;
    const isCycle =
      (stack === parent.stack && related(from, to)) ||
      line.some((other) => other.stack === stack && related(pathOfSite(other.site), pathOfSite(site)));
    if (!isCycle && line.length <= MOST_NESTED_ARCS) return;
    const shown = [...line.reverse(), made]
      .slice(0, 6)
      .map((step) => `${step.stack[0].layer.path}<${pathOfSite(step.site)}>`);
    this.#refuse(made, `its arcs form a cycle: ${shown.join(' -> ')}${line.length > 5 ? ' and so on' : ''}`);
  }

  /** Undefined if it repeats a source that is there. */
  async #add(made: NewSource, round: Round): Promise<Source | undefined> {
    const { parent, stack, site, isMuted, levelsUp = round.levelsUp, clock = parent.clock } = made;
    const [from, to] = [site, parent.site].map((own) => siteAbove(pathOfSite(own), levelsUp) ?? pathOfSite(own));
    const source: Source = {
      ...made,
      from,
      to,
      levelsUp,
      clock,
      specs: isMuted ? [] : specsAt(stack, site),
      children: [],
    };
    const skipsRepeats = !isMuted && made.arc !== 'variant' && (isClass(source) || round.skipsRepeats);
    const repeats = (other: Source): boolean => other.stack === stack && other.site === site && !other.isMuted;
    this.#checkArc(made, source);
    const repeated = skipsRepeats && allSources(this.#root).find(repeats);
    if (repeated) {
      // What is specialized twice must still be implied in the stacks above.
      if (made.arc !== 'specializes' || !lineage(repeated).some(({ arc }) => arc === 'specializes')) return undefined;
      mute(source);
    }
    adopt(parent, source);
    // A prim below the top has the arcs of its ancestors too.
    let highest = levelsUp;
    while (!source.isMuted && siteAbove(site, highest + 1) !== undefined) highest++;
    if (highest === round.levelsUp) this.#enrol(source, round);
    for (let level = highest; highest > round.levelsUp && level >= round.levelsUp; level--) {
      await this.#work(this.#round(source, level, skipsRepeats));
      if (level > round.levelsUp && made.arc !== 'variant') localSources(source, level)?.forEach(mute);
    }
    const instance = isClass(source) ? instanceOf(source) : source.children.some(isClass) ? source : undefined;
    const within = instance && (lineage(instance).includes(round.top) ? instance : round.top);
    if (within && !round.waiting.implied.includes(within)) round.waiting.implied.push(within);
    return source;
  }
}
