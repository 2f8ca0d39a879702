import type { Report } from './report.ts';

/**
 * Unfolds a graph whose items may be used many times into a tree, each item after its parent. The tree is measured
 * first, so a cycle or a small file that unfolds past the limits is refused at once.
 */
export function expand<Item>(
  roots: Item[],
  below: (item: Item) => Item[],
  placeOf: (item: Item) => string,
  report: Report,
): { item: Item; parent?: number }[] {
  /** An item whose count is 0 is being measured. */
  const measures = new Map<Item, { count: number; depth: number; parts: Item[] }>();
  const waiting = roots.map((item) => ({ item, isDone: false }));
  for (let step = waiting.pop(); step; step = waiting.pop()) {
    const { item, isDone } = step;
    const known = measures.get(item);
    if (!known) {
      const parts = below(item);
      measures.set(item, { count: 0, depth: 1, parts });
      waiting.push({ item, isDone: true });
      for (const part of parts) waiting.push({ item: part, isDone: false });
    } else if (isDone) {
      known.count = 1;
      for (const { count, depth } of known.parts.flatMap((part) => measures.get(part) ?? [])) {
        known.count += count;
        known.depth = Math.max(known.depth, depth + 1);
      }
    } else if (known.count === 0) throw report.fault(placeOf(item), 'it holds itself, in a cycle of references');
  }
  for (const { count, depth } of roots.flatMap((root) => measures.get(root) ?? [])) {
    report.checkDepth(depth);
    report.add('instances', count);
  }
  const tree: { item: Item; parent?: number }[] = roots.map((item) => ({ item }));
  for (const [parent, { item }] of tree.entries()) {
    for (const part of measures.get(item)?.parts ?? []) tree.push({ item: part, parent });
  }
  return tree;
}
