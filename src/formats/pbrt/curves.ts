// Curves. A file has a Shape for each hair, so those that follow each other and are alike become one primitive.
import { sameItems } from '../../scene/same.ts';
import type { Geometry } from '../../scene/vertices.ts';
import { splineGeometry } from '../shared/curves.ts';
import { NumberList, quoted } from '../shared/numbers.ts';
import type { Placed, State } from './description.ts';
import type { Entity } from './entity.ts';
import { whereIs } from './lexer.ts';

/** A shape, and if it is a curve, all those that it stands for. */
export interface Gathered extends Placed {
  curves?: Entity[];
}

function choice(entity: Entity, name: string, choices: string[]): string {
  const value = entity.string(name) ?? choices[0];
  return choices.includes(value)
    ? value
    : entity.fail(`there is no ${name} ${quoted(value)}`, `Use ${choices.join(', ')}`);
}

const typeOf = (entity: Entity): string => choice(entity, 'type', ['flat', 'cylinder', 'ribbon']);
const isBSpline = (entity: Entity): boolean => choice(entity, 'basis', ['bezier', 'bspline']) === 'bspline';

const alphaOf = (entity: Entity): string => {
  const alpha = entity.find('alpha', 'float', 'texture');
  return `${alpha?.numbers[0]} ${alpha?.strings[0]}`;
};

function sameState(a: State, b: State): boolean {
  const nameOf = (thing: State['material']): unknown => (thing && 'name' in thing ? thing.name : thing);
  const traits = (state: State): unknown[] =>
    [state.material, state.areaLight, state.inside, state.outside].map(nameOf);
  return (
    a === b ||
    (sameItems(traits(a), traits(b)) &&
      sameItems(a.transform, b.transform) &&
      sameItems(a.endTransform, b.endTransform))
  );
}

export function gatherCurves(shapes: Placed[]): Gathered[] {
  const gathered: Gathered[] = [];
  let kind = '';
  for (const placed of shapes) {
    const { entity, state } = placed;
    const own = entity.kind === 'curve' ? `${typeOf(entity)} ${alphaOf(entity)}` : '';
    const last = gathered.at(-1);
    if (own === kind && last?.curves && sameState(last.state, state)) last.curves.push(entity);
    else gathered.push(own ? { ...placed, curves: [entity] } : placed);
    kind = own;
  }
  return gathered;
}

/** Each row gives a point of a cubic Bézier segment from the segment's own control points. */
const TO_CUBIC: Record<string, number[][]> = {
  'bezier 2': [
    [3, 0, 0],
    [1, 2, 0],
    [0, 2, 1],
    [0, 0, 3],
  ],
  'bezier 3': [
    [1, 0, 0, 0],
    [0, 1, 0, 0],
    [0, 0, 1, 0],
    [0, 0, 0, 1],
  ],
  'bspline 2': [
    [3, 3, 0],
    [1, 5, 0],
    [0, 5, 1],
    [0, 3, 3],
  ],
  'bspline 3': [
    [1, 4, 1, 0],
    [0, 4, 2, 0],
    [0, 2, 4, 0],
    [0, 1, 4, 1],
  ],
};

/** Adds the curve's points as cubic Bézier segments, and gives the number of those. */
function addPoints(entity: Entity, positions: NumberList<Float32Array>): number {
  const points = entity.numbers('P', 'point3') ?? entity.fail('it needs "point3 P"');
  const degree = entity.number('degree') ?? 3;
  const rows =
    TO_CUBIC[`${isBSpline(entity) ? 'bspline' : 'bezier'} ${degree}`] ?? entity.fail('its degree must be 2 or 3');
  const step = isBSpline(entity) ? 1 : degree;
  const segments = (points.length / 3 - 1 - degree) / step + 1;
  if (!Number.isInteger(segments) || segments < 1) {
    entity.fail(
      `it needs ${degree + 1} points and ${step} more for each further segment, but has ${points.length / 3}`,
    );
  }
  for (let segment = 0; segment < segments; segment++) {
    for (let row = segment === 0 ? 0 : 1; row < 4; row++) {
      for (let axis = 0; axis < 3; axis++) {
        let [sum, total] = [0, 0];
        for (let control = 0; control <= degree; control++) {
          sum += rows[row][control] * points[3 * (segment * step + control) + axis];
          total += rows[row][control];
        }
        positions.push(sum / total);
      }
    }
  }
  return segments;
}

export function curveGeometry(curves: Entity[]): Geometry {
  const [first] = curves;
  const type = typeOf(first);
  const [positions, widths, normals] = [0, 1, 2].map(() => new NumberList(Float32Array));
  const counts = curves.map((entity) => {
    const segments = addPoints(entity, positions);
    const width = entity.number('width') ?? 1;
    const [root, tip] = [entity.number('width0') ?? width, entity.number('width1') ?? width];
    for (let end = 0; end <= segments; end++) widths.push(root + ((tip - root) * end) / segments);
    if (type === 'ribbon') {
      const given = entity.numbers('N', 'normal');
      if (given?.length !== 3 * (segments + 1))
        entity.fail(`a ribbon of ${segments} segments needs ${segments + 1} in "normal N"`);
      for (const value of given ?? []) normals.push(value);
    }
    entity.pass('splitdepth');
    if (entity !== first) {
      entity.finish();
      entity.parameters.length = 0;
    }
    return 3 * segments + 1;
  });
  return splineGeometry(
    {
      basis: 'bezier',
      counts,
      positions: positions.toArray(),
      widths: { values: widths.toArray(), rate: 'varying' },
      normals: type === 'ribbon' ? { values: normals.toArray(), rate: 'varying' } : undefined,
      profile: type === 'flat' ? 'flat' : 'round',
    },
    whereIs(first.at),
  );
}
