export type JsonObject = Record<string, unknown>;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null;
}

/** `place()` gives the JSON pointer of the value at hand. It is a function because few visits need it. */
type Visitor = (value: unknown, place: () => string) => void;

/** Visits every value that exists at a path such as `meshes/#/primitives`, where `#` stands for any index or key. */
export function visitPath(root: unknown, pattern: string, visit: Visitor): void {
  const steps = pattern.split('/');
  const path: (string | number)[] = [...steps];
  const place = (): string => `/${path.join('/')}`;
  const descend = (value: unknown, depth: number): void => {
    // Most steps are names, and most of those lead nowhere.
    for (; depth < steps.length && steps[depth] !== '#'; depth++) {
      if (!isObject(value)) return;
      value = value[steps[depth]];
    }
    if (depth === steps.length) {
      if (value !== undefined) visit(value, place);
    } else if (Array.isArray(value)) {
      for (let index = 0; index < value.length; index++) {
        path[depth] = index;
        descend(value[index], depth + 1);
      }
    } else if (isObject(value)) {
      for (const key of Object.keys(value)) {
        path[depth] = key;
        descend(value[key], depth + 1);
      }
    }
  };
  descend(root, 0);
}

/** Visits every property at any depth, except inside `extras`, which belong to other programs. */
export function visitProperties(
  root: unknown,
  rootPlace: string,
  visit: (owner: JsonObject, key: string, ownerPlace: string) => void,
): void {
  const stack: [JsonObject, string][] = isObject(root) ? [[root, rootPlace]] : [];
  for (let top = stack.pop(); top; top = stack.pop()) {
    const [owner, place] = top;
    for (const key of Object.keys(owner)) {
      if (key === 'extras') continue;
      visit(owner, key, place);
      const value = owner[key];
      if (isObject(value)) stack.push([value, `${place}/${key}`]);
    }
  }
}
