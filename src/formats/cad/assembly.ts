// The parts that a STEP assembly keeps in other files, and where it places them. Open CASCADE passes these over.
import {
  cross,
  fromColumns,
  identity,
  invert,
  length,
  multiply,
  normalize,
  scale,
  vectorAt,
} from '../../scene/matrix.ts';
import type { Matrix4, Vec3 } from '../../scene/scene.ts';
import { cached } from '../shared/report.ts';
import { Exchange, type Field, listOf, textOf, wordOf } from './exchange.ts';

/** A product in its parent. Lengths are in millimetres. */
export interface Occurrence {
  name: string;
  parentFromNode?: Matrix4;
  /** The file that holds its shape. */
  path?: string;
  parts(): Occurrence[];
}

const PREFIXES = new Map(
  Object.entries({ '.MICRO.': 1e-3, '.MILLI.': 1, '.CENTI.': 10, '.DECI.': 100, '.KILO.': 1e6 }),
);
/** Drawings and data sheets are attached in the same way. */
const NO_MODEL = /\.(pdf|txt|docx?|xlsx?|xml|html?|png|jpe?g|tiff?|dwg|dxf)$/i;

/** Of a length unit, which may be a multiple of another. */
function millimetresIn(exchange: Exchange, unit: Field | undefined, steps = 4): number {
  const entity = exchange.entity(unit);
  const converted = entity.get('CONVERSION_BASED_UNIT');
  if (!converted || steps === 0) return PREFIXES.get(wordOf(entity.get('SI_UNIT')?.[0])) ?? 1000;
  const measure = [...exchange.entity(converted[1]).values()].find((fields) => fields.length > 0) ?? [];
  const amount = listOf(measure.find(Array.isArray))[0] ?? measure[0];
  return Number(wordOf(amount)) * millimetresIn(exchange, measure.at(-1), steps - 1);
}

function frameOf(exchange: Exchange, placement: Field | undefined, representation: Field | undefined): Matrix4 {
  const units = listOf(exchange.fields(exchange.fields(representation)[2], 'GLOBAL_UNIT_ASSIGNED_CONTEXT')[0]);
  const unit = units.find((one) => exchange.entity(one).has('LENGTH_UNIT'));
  const [, location, axis, reference] = exchange.fields(placement);
  const vectorOf = (field: Field | undefined, absent: Vec3): Vec3 => {
    const values = listOf(exchange.fields(field)[1]).map((value) => Number(wordOf(value)));
    return values.length === 3 ? vectorAt(values, 0) : absent;
  };
  const z = normalize(vectorOf(axis, [0, 0, 1]));
  const side = cross(z, vectorOf(reference, [1, 0, 0]));
  const y = normalize(length(side) > 0 ? side : cross(z, [0, 1, 0]));
  return fromColumns(cross(y, z), y, z, scale(vectorOf(location, [0, 0, 0]), unit ? millimetresIn(exchange, unit) : 1));
}

/** By product definition. */
function externalPaths(exchange: Exchange): Map<Field, string> {
  const files = new Map<Field, string>(exchange.all('DOCUMENT_FILE').map(([id, [name]]) => [id, textOf(name)]));
  for (const [, [name, , , documents]] of exchange.all('APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT')) {
    for (const document of listOf(documents))
      if (files.has(document) && textOf(name)) files.set(document, textOf(name));
  }
  const pairs = [
    ...exchange
      .all('APPLIED_DOCUMENT_REFERENCE')
      .flatMap(([, [document, , items]]) => listOf(items).map((item) => [item, document])),
    ...exchange.all('PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS').map(([id, fields]) => [id, listOf(fields[4])[0]]),
  ];
  const named = pairs.map(([product, document]) => [product, files.get(document) ?? ''] as const);
  return new Map(named.filter(([, path]) => path && !NO_MODEL.test(path)));
}

/** The top products, with only those parts that lead to another file. */
export function externalParts(text: string): Occurrence[] {
  if (!text.includes('DOCUMENT_FILE')) return [];
  const exchange = new Exchange(text);
  const paths = externalPaths(exchange);
  const usages = exchange
    .all('NEXT_ASSEMBLY_USAGE_OCCURRENCE')
    .map(([id, fields]) => ({ id, parent: fields[3], part: fields[4] }));
  const [usagesOf, usagesIn] = [0, 1].map(() => cached((_: Field): typeof usages => []));
  for (const usage of usages) {
    usagesOf(usage.part).push(usage);
    usagesIn(usage.parent).push(usage);
  }
  const leading = new Set(paths.keys());
  for (const product of leading) for (const { parent } of usagesOf(product)) leading.add(parent);

  const ownerOf = (shape: Field): Field => exchange.fields(shape)[2];
  const shapes = new Map(
    exchange.all('SHAPE_DEFINITION_REPRESENTATION').map(([, [shape, used]]) => [ownerOf(shape), used]),
  );
  const relations = new Map(
    exchange.all('CONTEXT_DEPENDENT_SHAPE_REPRESENTATION').map(([, [used, shape]]) => [ownerOf(shape), used]),
  );
  const placementOf = ({ id, parent }: (typeof usages)[number]): Matrix4 => {
    const relation = exchange.entity(relations.get(id));
    const [, , first, second] = relation.get('REPRESENTATION_RELATIONSHIP') ?? [];
    const [, , from, to] = exchange.fields(relation.get('REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION')?.[0]);
    if (from === undefined) return identity();
    const secondFromFirst = multiply(frameOf(exchange, to, second), invert(frameOf(exchange, from, first)));
    // The part should come first, and some writers put the assembly there.
    return first === shapes.get(parent) ? invert(secondFromFirst) : secondFromFirst;
  };
  const partsOf = cached((product: Field): Occurrence[] =>
    usagesIn(product)
      .filter(({ part }) => leading.has(part))
      .map((usage) => ({ ...occurrenceOf(usage.part), parentFromNode: placementOf(usage) })),
  );
  const occurrenceOf = (product: Field): Occurrence => {
    const [id, name] = exchange.fields(exchange.fields(exchange.fields(product)[2])[2]).map(textOf);
    return { name: name || id || `#${product}`, path: paths.get(product), parts: () => partsOf(product) };
  };
  const tops = [...leading].filter((product) => usagesOf(product).length === 0);
  // Products that all hold each other have no top. Any of them shows the cycle.
  return (tops.length > 0 ? tops : [...leading]).map(occurrenceOf);
}
