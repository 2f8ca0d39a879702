// Paths of prims, such as `/Car/Body`; the root's is empty. A site is a path that may pass through variants.

export function isWithin(path: string, ancestor: string): boolean {
  const next = path[ancestor.length];
  return path.startsWith(ancestor) && (next === undefined || next === '/' || next === '.');
}

export function pathOfSite(site: string): string {
  return site.includes('{') ? site.replace(/\/\{[^/]*/g, '') : site;
}

/** The site `levels` prims above. Undefined if that passes a variant's step or reaches the root. */
export function siteAbove(site: string, levels: number): string | undefined {
  let end = site.length;
  for (let level = 0; level < levels; level++) {
    end = site.lastIndexOf('/', end - 1);
    if (end <= 0 || site[end + 1] === '{') return undefined;
  }
  return site.slice(0, end);
}

/** Spells `path` through the variants that `site` is in, if it lies within them too. */
export function throughVariants(path: string, site: string): string {
  const variant = site.slice(0, site.lastIndexOf('}') + 1);
  const owner = pathOfSite(variant);
  return variant && isWithin(path, owner) ? variant + path.slice(owner.length) : path;
}

/** How an arc renames what lies at `from` and below. */
export interface Renaming {
  from: string;
  to: string;
  /** Other paths keep their names, where otherwise they have none. */
  keepsOthers: boolean;
}

export function renamed(path: string, { from, to, keepsOthers }: Renaming): string | undefined {
  if (isWithin(path, from)) return to + path.slice(from.length);
  return keepsOthers && !isWithin(path, to) ? path : undefined;
}

export function reversed({ from, to, keepsOthers }: Renaming): Renaming {
  return { from: to, to: from, keepsOthers };
}
