// The names by which a job selects variants: `red`, `paint=red` or `Car:paint=red`, and several of those joined by `+`.
import { InputError } from '../../platform/errors.ts';

interface Choice {
  text: string;
  /** A name or a path. */
  prim?: string;
  set?: string;
  variant: string;
  isMet: boolean;
}

/** Makes the choices while a stage is composed, and learns what there is to choose from. */
export class VariantChooser {
  readonly #choices: Choice[];
  readonly #offered = new Map<string, Set<string>>();

  constructor(name?: string) {
    this.#choices = (name?.split('+') ?? []).map((text) => {
      const [, prim, set, variant] = /^(?:(?:([^:=]*):)?([^=]*)=)?(.*)$/s.exec(text) ?? [];
      return { text, prim, set, variant, isMet: false };
    });
  }

  /** A choice holds for every prim that offers it. The last that fits wins. */
  choose(path: string, set: string, offered: string[]): string | undefined {
    const known = this.#offered.get(set) ?? new Set();
    for (const variant of offered) known.add(variant);
    this.#offered.set(set, known);
    const fitting = this.#choices.filter(
      (choice) =>
        (choice.set ?? set) === set &&
        offered.includes(choice.variant) &&
        (!choice.prim || path === choice.prim || path.endsWith(`/${choice.prim}`)),
    );
    for (const choice of fitting) choice.isMet = true;
    return fitting.at(-1)?.variant;
  }

  /** Each by its own name, and with its set's where another set has that name too. */
  get names(): string[] {
    const sets = [...this.#offered].map(([set, variants]) => ({ set, variants }));
    const isShared = (variant: string): boolean => sets.filter(({ variants }) => variants.has(variant)).length > 1;
    return sets.flatMap(({ set, variants }) =>
      [...variants].sort().map((variant) => (isShared(variant) ? `${set}=${variant}` : variant)),
    );
  }

  refuseUnmet(file: string): void {
    const unmet = this.#choices.find(({ isMet }) => !isMet);
    if (!unmet) return;
    const listed = this.names.map((name) => `"${name}"`).join(', ');
    const remedy = listed ? `Choose one of ${listed}, or several joined by "+"` : 'The file has no variants';
    throw new InputError({ file, problem: `there is no variant "${unmet.text}"`, remedy });
  }
}
