// Reads the signatures of the library's nodes.

const TYPES: Readonly<Record<string, string | undefined>> = {
  f: 'float',
  i: 'integer',
  b: 'boolean',
  s: 'string',
  file: 'filename',
  c3: 'color3',
  c4: 'color4',
  v2: 'vector2',
  v3: 'vector3',
  v4: 'vector4',
  surface: 'surfaceshader',
};

export interface Port {
  /** Any of these. */
  types: string[];
  /** A value, or `@` and a geometric property. */
  otherwise: string;
}

export interface Signature {
  inputs: Map<string, Port>;
  outputs: Map<string, Port>;
}

function ports(text: string): Map<string, Port> {
  const entries = (text.match(/\S+/g) ?? []).flatMap((entry) => {
    const [, names = 'out', types, otherwise = ''] = /^(?:(.+):)?([^=]+)(?:=(.*))?$/.exec(entry) as string[];
    const port = { types: types.split('|').map((type) => TYPES[type] ?? type), otherwise };
    return names.split(',').map((name) => [name, port] as const);
  });
  return new Map(entries);
}

export function readSignature(text: string): Signature {
  const [inputs, outputs] = text.split('>').map(ports);
  return { inputs, outputs };
}
