// Writes the WGSL for the tables of src/kernels/paths/declarations.ts.
import { DIMENSIONS, type MemberType, PATH_STATE, QUEUES, SECTIONS } from '../src/kernels/paths/declarations.ts';
import { FIXED_FIELDS, poolLayout, upperSnake } from '../src/kernels/paths/layout.ts';

const LANES = 'xyzw';
/** Above all that the first dimensions reach with their bounces and steps, and far enough apart for any bounce count. */
const FIRST_FREE_KEY = 2 ** 31;
const KEYS_PER_DIMENSION = 2 ** 20;

const fullLayout = poolLayout();

const capital = (name: string): string => name[0].toUpperCase() + name.slice(1);
const wordsOf = (type: MemberType): number => (type.startsWith('vec') ? Number(type[3]) : 1);
const isFloat = (type: MemberType): boolean => type.includes('f');
const asWords = (value: string, type: MemberType): string =>
  isFloat(type) ? `bitcast<${type.replace('f', 'u')}>(${value})` : value;

function memberAccessors(field: string, name: string, type: MemberType, first: number): string[] {
  const end = first + wordsOf(type);
  const load = `${isFloat(type) ? 'loadFloats' : 'loadWords'}(path, ${field}).${LANES.slice(first, end)}`;
  const kept = (lanes: string): string[] => (lanes ? [`old.${lanes}`] : []);
  const row = [...kept(LANES.slice(0, first)), asWords('value', type), ...kept(LANES.slice(end))].join(', ');
  return [
    `fn load${capital(name)}(path: u32) -> ${type} {`,
    `  return ${type === 'u32' ? `loadWord(path, ${field}, ${first}u)` : load};`,
    '}',
    `fn set${capital(name)}(path: u32, value: ${type}) {`,
    `  let old = loadWords(path, ${field});`,
    `  storeWords(path, ${field}, vec4u(${row}));`,
    '}',
  ];
}

function fieldLines(name: string): string[] {
  const field = `FIELD_${upperSnake(name)}`;
  const members = Object.entries(PATH_STATE[name].members);
  const wordsBefore = (index: number): number =>
    members.slice(0, index).reduce((sum, [, type]) => sum + wordsOf(type), 0);
  const spare = LANES.length - wordsBefore(members.length);
  if (spare < 0) throw new Error(`the path's field ${name} has more than four words`);
  const padded = (values: string[]): string => [...values, ...new Array<string>(spare).fill('0')].join(', ');
  // On the CPU, floats are in vector registers already, and would be taken out of them to become words.
  const store = members.every(([, type]) => isFloat(type))
    ? `storeFloats(path, ${field}, vec4f(${padded(members.map(([member]) => member))}))`
    : `storeWords(path, ${field}, vec4u(${padded(members.map(([member, type]) => asWords(member, type)))}))`;
  return [
    field in fullLayout
      ? `override ${field}: u32 = ${fullLayout[field]}u;`
      : `const ${field} = ${FIXED_FIELDS.indexOf(name)}u;`,
    `fn store${capital(name)}(path: u32, ${members.map((member) => member.join(': ')).join(', ')}) { ${store}; }`,
    ...members.flatMap(([member, type], index) => memberAccessors(field, member, type, wordsBefore(index))),
  ];
}

const numbered = (names: readonly string[], noun: string): string[] => [
  ...names.map((name, index) => `const ${upperSnake(name)}_${noun} = ${index}u;`),
  `const ${noun}_COUNT = ${names.length}u;`,
];

/** The lines to append to each module. */
export const DECLARED: Readonly<Record<string, string[]>> = {
  './paths/state.wesl': [
    `override PATH_FIELDS: u32 = ${fullLayout.PATH_FIELDS}u;`,
    ...Object.keys(PATH_STATE).flatMap(fieldLines),
  ],
  './queues/queues.wesl': [
    `override QUEUES_IN_USE: u32 = ${fullLayout.QUEUES_IN_USE}u;`,
    ...numbered(Object.keys(QUEUES), 'QUEUE'),
  ],
  './sampling/sampler.wesl': Object.entries(DIMENSIONS).map(
    ([name, { key }], index) =>
      `const ${upperSnake(name)}_DIMENSION = ${key ?? FIRST_FREE_KEY + index * KEYS_PER_DIMENSION}u;`,
  ),
  './materials/record.wesl': numbered(SECTIONS, 'SECTION'),
};
