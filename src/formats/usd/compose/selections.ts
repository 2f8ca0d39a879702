// Which variant of a set the layers select.
import { pathOfSite, renamed, reversed, siteAbove, throughVariants } from './paths.ts';
import { lineage, type Source, type StackedSpec, specsAt, strongestFirst } from './sources.ts';

/** A variant set of the prim that lies `levelsUp` above a source's. */
export interface VariantSet {
  source: Source;
  levelsUp: number;
  name: string;
  position: number;
}

/** The sources that know the set's prim, strongest first, each with its site for it. */
function sitesOf({ source, levelsUp }: VariantSet): [Source, string][] {
  let [top, path] = [source, pathOfSite(siteAbove(source.site, levelsUp) ?? '')];
  for (let outer = renamed(path, top); top.parent && outer !== undefined; outer = renamed(path, top)) {
    [top, path] = [top.parent, outer];
  }
  return strongestFirst(top).flatMap((other): [Source, string][] => {
    const line = lineage(other);
    // What is specialized belongs to the whole prim, so it has no say about an ancestor that only `top` knows.
    if (top.parent && line.slice(0, line.indexOf(top)).some(({ arc }) => arc === 'specializes')) return [];
    let own: string | undefined = path;
    for (const step of line.slice(0, line.indexOf(top)).reverse()) own &&= renamed(own, reversed(step));
    return own ? [[other, throughVariants(own, other.site)]] : [];
  });
}

/** All that is said about the set's prim, strongest first. */
export function specsAround(set: VariantSet, root: Source): StackedSpec[] {
  if (set.levelsUp === 0) return strongestFirst(root).flatMap(({ specs }) => specs);
  return sitesOf(set).flatMap(([{ stack }, site]) => specsAt(stack, site));
}

/** A set that is met again, in another source, keeps the variant that it was given first. */
export function earlierSelection(set: VariantSet, root: Source): string | undefined {
  const sites =
    set.levelsUp === 0 ? strongestFirst(root).map((source) => [source, source.site] as const) : sitesOf(set);
  for (const [source, site] of sites) {
    const step = site.slice(site.lastIndexOf('/') + 1);
    if (source.arc === 'variant' && step.startsWith(`{${set.name}=`)) return step.slice(set.name.length + 2, -1);
  }
  return undefined;
}
