// Fills WGSL structs from their generated layouts.

export interface StructLayout<Member extends string = string> {
  bytes: number;
  members: Record<Member, { word: number; isFloat: boolean }>;
}

export type StructValues<Layout> =
  Layout extends StructLayout<infer Member> ? Record<Member, number | readonly number[]> : never;

export function encodeStruct<Member extends string>(
  layout: StructLayout<Member>,
  values: Record<Member, number | readonly number[]>,
): Uint32Array {
  const words = new Uint32Array(layout.bytes / 4);
  const floats = new Float32Array(words.buffer);
  for (const member of Object.keys(layout.members) as Member[]) {
    const { word, isFloat } = layout.members[member];
    (isFloat ? floats : words).set([values[member]].flat(), word);
  }
  return words;
}
