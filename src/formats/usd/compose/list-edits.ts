import type { ListEdits } from '../layer/layer.ts';

/** The listed items come in the given order, each followed by the unlisted ones that followed it. */
export function reordered<Item>(
  items: Item[],
  order: unknown[],
  keyOf: (item: Item) => unknown = (item) => item,
): Item[] {
  const runs = new Map<unknown, Item[]>(order.map((key) => [key, []]));
  const front: Item[] = [];
  let run = front;
  for (const item of items) {
    run = runs.get(keyOf(item)) ?? run;
    run.push(item);
  }
  return [front, ...runs.values()].flat() as Item[];
}

/**
 * The list that opinions add up to, given strongest first. `convert` gives each item its meaning in its opinion's
 * place, or drops it, and items with one key are the same.
 */
export function composeList<Opinion, Written, Item>(
  opinions: readonly Opinion[],
  editsOf: (opinion: Opinion) => ListEdits<Written> | undefined,
  convert: (item: Written, opinion: Opinion) => Item | undefined,
  keyOf: (item: Item) => unknown = (item) => item,
): Item[] {
  const distinct = (items: Item[]): Item[] => [...new Map(items.map((item) => [keyOf(item), item])).values()];
  let list: Item[] = [];
  for (const opinion of opinions.toReversed()) {
    const edits = editsOf(opinion);
    if (!edits) continue;
    const itemsOf = (edit: keyof typeof edits): Item[] => {
      const items = (edits[edit] ?? []).map((item) => convert(item, opinion)).filter((item) => item !== undefined);
      return distinct(items);
    };
    const without = (all: Item[], some: Item[]): Item[] => {
      const keys = new Set(some.map(keyOf));
      return all.filter((item) => !keys.has(keyOf(item)));
    };
    if (edits.explicit) {
      list = itemsOf('explicit');
      continue;
    }
    const [first, last] = [itemsOf('prepend'), itemsOf('append')];
    list = without(list, itemsOf('delete'));
    // An item that is added again keeps its place, and takes its meaning from the stronger opinion.
    list = [...first, ...without(distinct([...list, ...itemsOf('add')]), first)];
    list = [...without(list, last), ...last];
    if (edits.reorder) list = reordered(list, itemsOf('reorder').map(keyOf), keyOf);
  }
  return list;
}
