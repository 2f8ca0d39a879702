const ids = new WeakMap<object, number>();
let lastId = 0;

/** A number that stands for an object in a key. Attributes and images have no id of their own. */
export function idOf(object: object): number {
  if (!ids.has(object)) ids.set(object, ++lastId);
  return ids.get(object) as number;
}

/** Remembers the values that the latest pass over a scene asked for, and lets the others go. */
export class Memo<Value> {
  #earlier = new Map<string, Value>();
  #current = new Map<string, Value>();

  async get(key: string, make: () => Value | Promise<Value>): Promise<Value> {
    const value = this.#current.get(key) ?? this.#earlier.get(key) ?? (await make());
    this.#current.set(key, value);
    return value;
  }

  endPass(): void {
    this.#earlier = this.#current;
    this.#current = new Map();
  }
}
