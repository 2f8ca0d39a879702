/** The names, with `-2`, `-3` and so on after each that an earlier one has taken. `keyOf` says which are alike. */
export function distinctNames(names: string[], keyOf: (name: string) => string = (name) => name): string[] {
  const given = new Set(names.map(keyOf));
  const lastNumbers = new Map<string, number>();
  return names.map((name) => {
    let number = lastNumbers.get(keyOf(name));
    if (number === undefined) {
      lastNumbers.set(keyOf(name), 1);
      return name;
    }
    while (given.has(keyOf(`${name}-${++number}`)));
    lastNumbers.set(keyOf(name), number);
    return `${name}-${number}`;
  });
}
