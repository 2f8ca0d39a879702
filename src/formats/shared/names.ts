// Names as files spell them, which is not always as whatever they name is spelled.

/** A byte that was no UTF-8: in a name from a legacy code page, any letter outside ASCII. */
const UNKNOWN_LETTER = /%[89a-f][\da-f]|\ufffd/i;
const FOREIGN_LETTERS = /%[89a-f][\da-f]|\P{ASCII}/gu;

const folded = (name: string): string => name.normalize().toLowerCase();
const skeleton = (name: string): string => folded(name).replace(FOREIGN_LETTERS, '\0');

/** The one of `names` that `wanted` means: itself, or the only one that differs in letter case, Unicode form or code page. */
export function matchName(wanted: string, names: readonly string[]): string | undefined {
  if (names.includes(wanted)) return wanted;
  const [key, bones, isUnsure] = [folded(wanted), skeleton(wanted), UNKNOWN_LETTER.test(wanted)];
  const likenesses = [
    (name: string): boolean => name.normalize() === wanted.normalize(),
    (name: string): boolean => folded(name) === key,
    (name: string): boolean => isUnsure !== UNKNOWN_LETTER.test(name) && skeleton(name) === bones,
  ];
  for (const isAlike of likenesses) {
    const alike = names.filter(isAlike);
    if (alike.length > 0) return alike.length === 1 ? alike[0] : undefined;
  }
  return undefined;
}

export function decodePercents(uri: string): string {
  return uri.replace(/(%[\da-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes;
    }
  });
}
