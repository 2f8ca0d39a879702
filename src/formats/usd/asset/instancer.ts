// UsdGeomPointInstancer: where the copies of each prototype are.
import { compose, vectorAt } from '../../../scene/matrix.ts';
import type { Matrix4 } from '../../../scene/scene.ts';
import type { Moment, Prim } from '../compose/prim.ts';
import { primAt } from '../compose/stage.ts';
import { movingPoints } from './primvars.ts';
import { invalid, REST, type Reading } from './reading.ts';
import { checkedMatrix } from './transforms.ts';

/** There are as many at every time, and those that are not shown are undefined. */
export type Copies = (Matrix4 | undefined)[];

export interface Prototype {
  prim: Prim;
  /** The most copies that it has at any time. */
  count: number;
  copiesAt(time: Moment): Copies;
}

function copiesAt(at: Moment, prototype: number, count: number, reading: Reading): Copies {
  const indices = at.numbers('protoIndices') ?? [];
  const sized = (name: string, size: number, values = at.numbers(name)): typeof values => {
    if (!values || values.length >= size * indices.length) return values;
    throw invalid(at.prim, `it has ${indices.length} instances, and too few ${name} for them`);
  };
  const positions = sized('positions', 3, movingPoints(at, 'positions', reading.timeCodesPerSecond));
  const rotations = sized('orientationsf', 4) ?? sized('orientations', 4);
  const [scales, ids] = [sized('scales', 3), sized('ids', 1)];
  const hidden = new Set([...(at.numbers('invisibleIds') ?? []), ...at.prim.inactiveIds]);
  const copies: Copies = new Array(count).fill(undefined);
  for (let instance = 0, copy = 0; positions && instance < indices.length && copy < count; instance++) {
    if (indices[instance] !== prototype) continue;
    const rotation = rotations?.subarray(4 * instance, 4 * instance + 4) ?? [0, 0, 0, 1];
    const matrix = compose(vectorAt(positions, instance), rotation, scales ? vectorAt(scales, instance) : [1, 1, 1]);
    copies[copy++] = hidden.has(ids?.[instance] ?? instance) ? undefined : checkedMatrix(matrix, at);
  }
  return copies;
}

/** Those that it ever shows. */
export function prototypesOf(instancer: Prim, reading: Reading): Prototype[] {
  const paths = instancer.targets('prototypes');
  const most = new Int32Array(paths.length);
  for (const timeCode of [REST, ...(instancer.attribute('protoIndices')?.timeCodes ?? [])]) {
    const counts = new Int32Array(paths.length);
    for (const index of instancer.at(timeCode).numbers('protoIndices') ?? []) {
      if (index in counts) most[index] = Math.max(most[index], ++counts[index]);
      else reading.note(instancer, 'instances of prototypes that it does not list are left out');
    }
  }
  if ((instancer.metadata('interpolation', 'primvars:displayColor') ?? 'constant') !== 'constant') {
    reading.note(instancer, 'colours that vary from instance to instance are not read');
  }
  return paths.flatMap((path, index) => {
    const [prim, count] = [primAt(reading.root, path), most[index]];
    if (!prim && count > 0) reading.note(instancer, `its prototype ${path} is not there`);
    return prim && count > 0
      ? [{ prim, count, copiesAt: (time) => copiesAt(time.of(instancer), index, count, reading) }]
      : [];
  });
}
