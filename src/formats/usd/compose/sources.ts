// The tree of places that give one prim its opinions, and their order of strength.
import { type Clock, type PrimSpec, SAME_CLOCK } from '../layer/layer.ts';
import type { LayerStack, StackedLayer } from './layer-stacks.ts';
import { isWithin, pathOfSite, type Renaming, renamed, siteAbove } from './paths.ts';

/** Strongest first. */
export const ARCS = ['root', 'inherits', 'variant', 'references', 'payload', 'specializes'] as const;
export type Arc = (typeof ARCS)[number];

export interface StackedSpec extends StackedLayer {
  spec: PrimSpec;
}

/** A site in a layer stack. Its renaming leads to its parent's names, and its clock to the stage's. */
export interface Source extends Renaming {
  arc: Arc;
  stack: LayerStack;
  site: string;
  clock: Clock;
  /** Strongest first. */
  specs: StackedSpec[];
  parent?: Source;
  /** Strongest first. */
  children: Source[];
  /** How many prims above this one the arc is written. */
  levelsUp: number;
  /** Its place in the list of arcs that it came from. */
  position: number;
  /** For a class that is implied in this layer stack: the same class in the one that this refers to. */
  origin?: Source;
  /** It gives no opinions: it repeats another source, or is local to an instance. */
  isMuted?: boolean;
}

export const isClass = ({ arc }: Source): boolean => arc === 'inherits' || arc === 'specializes';

export function specsAt(stack: LayerStack, site: string): StackedSpec[] {
  const steps = site.split('/').slice(1);
  return stack.flatMap((stacked) => {
    let spec: PrimSpec | undefined = stacked.layer.root;
    for (const step of steps) spec = (step.startsWith('{') ? spec?.variants : spec?.children)?.get(step);
    return spec ? [{ ...stacked, spec }] : [];
  });
}

/** Those of the prim that lies some levels above the source's. */
export function specsAbove({ stack, site, specs, isMuted }: Source, levels: number): StackedSpec[] {
  if (levels === 0) return specs;
  const above = isMuted ? undefined : siteAbove(site, levels);
  return above === undefined ? [] : specsAt(stack, above);
}

export function rootSource(stack: LayerStack): Source {
  const same = { from: '', to: '', keepsOthers: true, clock: SAME_CLOCK };
  return { ...same, arc: 'root', stack, site: '', specs: specsAt(stack, ''), children: [], levelsUp: 0, position: 0 };
}

/** The sources that a prim's child has from its ancestors' arcs. Those in `muted` no longer speak. */
export function descend(root: Source, name: string, muted?: ReadonlySet<Source>): Source {
  const copies = new Map<Source, Source>();
  const copy = (source: Source, parent?: Source): Source => {
    const isMuted = source.isMuted || muted?.has(source);
    const specs: StackedSpec[] = [];
    for (const { layer, clock, spec: above } of isMuted ? [] : source.specs) {
      const spec = above.children.get(name);
      if (spec) specs.push({ layer, clock, spec });
    }
    const made = { ...source, parent, isMuted, specs, site: `${source.site}/${name}`, levelsUp: source.levelsUp + 1 };
    copies.set(source, made);
    // A class that is empty here may still be implied, by an arc further down, where it is not.
    made.children = source.children
      .map((child) => copy(child, made))
      .filter((child) => child.specs.length > 0 || child.children.length > 0 || isClass(child));
    return made;
  };
  const made = copy(root);
  for (const source of copies.values()) source.origin &&= copies.get(source.origin);
  return made;
}

/** Depth first. */
export function allSources(source: Source, list: Source[] = []): Source[] {
  list.push(source);
  for (const child of source.children) allSources(child, list);
  return list;
}

/** From the source up to the root. */
export function lineage(source: Source): Source[] {
  const line: Source[] = [];
  for (let at: Source | undefined = source; at; at = at.parent) line.push(at);
  return line;
}

/** Negative if `a` comes first, depth first. */
function compareInTree(a: Source, b: Source): number {
  const [ours, theirs] = [lineage(a).reverse(), lineage(b).reverse()];
  const fork = ours.findIndex((source, at) => source !== theirs[at]);
  if (fork < 0 || fork === theirs.length) return ours.length - theirs.length;
  const { children } = ours[fork - 1];
  return children.indexOf(ours[fork]) - children.indexOf(theirs[fork]);
}

/** Puts a source among its parent's children. */
export function adopt(parent: Source, source: Source): void {
  const isWeaker = (other: Source): boolean =>
    (ARCS.indexOf(other.arc) - ARCS.indexOf(source.arc) ||
      other.levelsUp - source.levelsUp ||
      compareInTree(other.origin ?? parent, source.origin ?? parent) ||
      other.position - source.position) > 0;
  parent.children.splice(parent.children.findLastIndex((other) => !isWeaker(other)) + 1, 0, source);
}

/** The source that was written in a layer, and the number of times that it was implied to give this one. */
function writtenAs(source: Source): [Source, number] {
  let [written, steps] = [source, 0];
  for (; written.origin; steps++) written = written.origin;
  return [written, steps];
}

function compareSpecialized(a: Source, b: Source): number {
  const [[ours, ourSteps], [theirs, theirSteps]] = [writtenAs(a), writtenAs(b)];
  const isNested = lineage(ours).includes(theirs) || lineage(theirs).includes(ours);
  return (
    (isNested ? 0 : b.to.split('/').length - a.to.split('/').length) ||
    compareInTree(ours, theirs) ||
    theirSteps - ourSteps
  );
}

/** Depth first, but what is specialized is weaker than everything else, wherever its arc is. */
export function strongestFirst(root: Source): Source[] {
  if (root.children.length === 0) return [root];
  const unspecialized = (source: Source): Source[] => [
    source,
    ...source.children.filter(({ arc }) => arc !== 'specializes').flatMap(unspecialized),
  ];
  const specialized = allSources(root).filter((source) => source !== root && source.arc === 'specializes');
  return [root, ...specialized.sort(compareSpecialized)].flatMap(unspecialized);
}

/**
 * If the prim that lies some levels above is an instance: the sources that its descendants ignore, which are all but
 * those of the arcs that are written on that prim itself.
 */
export function localSources(top: Source, levels: number): Set<Source> | undefined {
  if (top.children.length === 0) return undefined;
  const sources = strongestFirst(top);
  const flags = sources.flatMap((source) =>
    specsAbove(source, levels).flatMap(({ spec }) => spec.metadata.get('instanceable') ?? []),
  );
  if (!flags[0]) return undefined;
  const isLocal = (source: Source): boolean =>
    source === top || (source.levelsUp !== levels && isLocal(source.parent ?? top));
  // Even a source that is muted makes a prototype.
  const hasPrototype = sources.some(
    (source) => !isLocal(source) && specsAt(source.stack, siteAbove(source.site, levels) ?? '/').length > 0,
  );
  return hasPrototype ? new Set(sources.filter(isLocal)) : undefined;
}

/** What the stage calls a path that is written in a source. Undefined if it lies outside what was referred to. */
export function pathOnStage(path: string, source: Source): string | undefined {
  let name: string | undefined = pathOfSite(path);
  for (let at = source; at.parent && name !== undefined; at = at.parent) {
    // An implied class may hold only a part of the class that was written.
    name = renamed(name, isWithin(name, at.from) || !isWithin(name, writtenAs(at)[0].from) ? at : writtenAs(at)[0]);
  }
  return name;
}
