// Composes every active prim of a layer stack.

import { InputError } from '../../../platform/errors.ts';
import { checkLimit, type Limits } from '../../../scene/limits.ts';
import type { PrimSpec } from '../layer/layer.ts';
import { type ArcContext, ArcFollower, hasArcs } from './arcs.ts';
import type { LayerStack } from './layer-stacks.ts';
import { reordered } from './list-edits.ts';
import { Prim } from './prim.ts';
import { allSources, descend, localSources, rootSource } from './sources.ts';

/** A class that is implied onto an ancestor makes a cycle that no one prim's arcs show. */
const MOST_SELF_NESTING = 4;

const ids = new WeakMap<object, number>();
let idCount = 0;

/** A number for an object, to make keys with. */
export function idOf(thing: object): number {
  if (!ids.has(thing)) ids.set(thing, idCount++);
  return ids.get(thing) as number;
}

/** The prim at a path, which may go on to name a property. */
export function primAt(root: Prim, path: string | undefined): Prim | undefined {
  let prim: Prim | undefined = path ? root : undefined;
  for (const name of path?.split('.')[0].split('/') ?? []) if (name) prim = prim?.children.get(name);
  return prim;
}

/** The weakest opinion's come first. */
function childNames(opinions: Prim['opinions']): Set<string> {
  let names = new Set<string>();
  for (const { spec } of opinions.toReversed()) {
    for (const name of spec.children.keys()) names.add(name);
    if (spec.childOrder) names = new Set(reordered([...names], spec.childOrder));
  }
  return names;
}

class Composer {
  readonly #context: ArcContext;
  readonly #limits?: Partial<Limits>;
  readonly #file: string;
  /** By what gives prims their children: the number of their descendants, and the children of instances. */
  readonly #counts = new Map<string, number>();
  readonly #prototypes = new Map<string, Prim['children']>();
  /** How many of the prims that are being filled have their children from each spec. */
  readonly #nestings = new Map<PrimSpec, number>();
  /** Prims that are like one that was composed, and so could be counted without being composed themselves. */
  readonly postponed: [Prim, number][] = [];

  constructor(context: ArcContext, file: string, limits?: Partial<Limits>) {
    this.#context = context;
    this.#file = file;
    this.#limits = limits;
  }

  /** Returns the number of descendants. A few references can make billions, which are refused before they are made. */
  async fill(prim: Prim, depth: number, mayPostpone: boolean): Promise<number> {
    const where = { file: this.#file, place: prim.path };
    const muted = prim.parent && localSources(prim.source, 0);
    const heard = prim.opinions.filter(
      ({ source, spec }) => (spec.children.size > 0 || spec.childOrder) && !muted?.has(source),
    );
    if (heard.length === 0) return 0;
    const key = heard.map(({ spec, clock }) => `${idOf(spec)} ${clock.offset} ${clock.scale}`).join();
    const prototype = muted && this.#prototypes.get(key);
    const known = this.#counts.get(key);
    if (known !== undefined && (prototype || mayPostpone)) {
      if (prototype) prim.children = prototype;
      else this.postponed.push([prim, depth]);
      return known;
    }
    checkLimit('nodeDepth', depth + 1, this.#limits, where);
    const [{ spec: strongest }] = heard;
    const nesting = this.#nestings.get(strongest) ?? 0;
    if (nesting > MOST_SELF_NESTING) {
      const problem = 'its arcs form a cycle, which puts it inside itself without end';
      throw new InputError({ ...where, problem, remedy: 'Remove the arc that leads back to an ancestor' });
    }
    this.#nestings.set(strongest, nesting + 1);
    let count = 0;
    for (const name of childNames(heard)) {
      const source = descend(prim.source, name, muted);
      const specs = allSources(source).flatMap((own) => own.specs);
      if (specs.length === 0) continue;
      // Waiting also unwinds the stack, however deep the prims nest.
      await (specs.some(hasArcs) ? new ArcFollower(source, this.#context).follow() : undefined);
      const child = new Prim(name, source, prim);
      if (child.metadata('active') === 0) continue;
      prim.children.set(name, child);
      count += 1 + (await this.fill(child, depth + 1, mayPostpone));
      checkLimit('instances', count, this.#limits, where);
    }
    this.#nestings.set(strongest, nesting);
    this.#counts.set(key, count);
    if (muted) this.#prototypes.set(key, prim.children);
    return count;
  }
}

export async function composeStage(stack: LayerStack, context: ArcContext, limits?: Partial<Limits>): Promise<Prim> {
  const root = new Prim('', rootSource(stack));
  const composer = new Composer(context, stack[0].layer.file, limits);
  await composer.fill(root, 0, true);
  for (const [prim, depth] of composer.postponed) await composer.fill(prim, depth, false);
  return root;
}
