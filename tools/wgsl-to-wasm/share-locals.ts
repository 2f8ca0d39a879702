// Lets locals whose lives do not overlap share a name. Binaryen's own pass takes minutes for the tens of thousands that
// a wide kernel has.

interface Life {
  type: string;
  first: number;
  last: number;
}

const DECLARATION = /\(local (\$\S+) (\w+)\)/g;

/** The compiler sets each local before it reads it, so only one that is older than a loop lives through its turns. */
function livesIn(text: string): Map<string, Life> {
  const types = new Map([...text.matchAll(DECLARATION)].map(([, name, type]) => [name, type]));
  const lives = new Map<string, Life>();
  /** For each open parenthesis, the locals that live until it closes. */
  const open: Life[][] = [];
  const loops: { start: number; held: Life[] }[] = [];
  for (const { 0: token, 1: name, index } of text.matchAll(/\(local\.\w+ (\$[^\s)]+)|\(loop\b|[()]/g)) {
    if (token === ')') {
      const held = open.pop() ?? [];
      for (const life of held) life.last = index;
      if (loops.at(-1)?.held === held) loops.pop();
      continue;
    }
    const held: Life[] = [];
    open.push(held);
    if (token === '(loop') loops.push({ start: index, held });
    const type = types.get(name);
    if (!type) continue;
    const life = lives.get(name) ?? { type, first: index, last: index };
    lives.set(name, life);
    (loops.find(({ start }) => start > life.first)?.held ?? held).push(life);
  }
  return lives;
}

/** For the text of one function. */
export function shareLocals(text: string): string {
  const slots: (Life & { name: string })[] = [];
  const names = new Map<string, string>();
  for (const [name, life] of livesIn(text)) {
    const slot = slots.find(({ type, last }) => type === life.type && last < life.first) ?? { ...life, name };
    if (slot.name === name) slots.push(slot);
    slot.last = life.last;
    names.set(name, slot.name);
  }
  return text
    .replace(DECLARATION, (declaration, name) => (names.get(name) === name ? declaration : ''))
    .replace(/(?<=\(local\.\w{3} )\$[^\s)]+/g, (name) => names.get(name) ?? name);
}
