// Takes: which curves drive which properties, layer upon layer.
import type { Vec3 } from '../../scene/scene.ts';
import { type CurveKey, sampleCurve } from '../shared/animated-number.ts';
import { cached } from '../shared/report.ts';
import { readCurve, readOldCurve } from './curves.ts';
import type { FbxDocument, FbxObject } from './document.ts';
import { child, children, type FbxRecord, numbersIn, textIn } from './record.ts';
import type { Moment } from './transform.ts';

/** What one layer does to one property. */
interface Driver {
  /** By component. */
  curves: (CurveKey[] | undefined)[];
  weight: number;
  isAdded: boolean;
}

export interface Take {
  name: string;
  /** The first and last second, where the file states them. */
  span: number[];
  drivers: Map<FbxObject, Map<string, Driver[]>>;
}

const COMPONENTS: Record<string, number | undefined> = { X: 0, Y: 1, Z: 2 };
const OLD_PROPERTIES = new Map([
  ['T', 'Lcl Translation'],
  ['R', 'Lcl Rotation'],
  ['S', 'Lcl Scaling'],
]);

function drive({ drivers }: Take, object: FbxObject, property: string, driver: Driver): void {
  if (!driver.curves.some((keys) => keys?.length)) return;
  const properties = drivers.get(object) ?? new Map<string, Driver[]>();
  drivers.set(object, properties);
  if (properties.get(property)?.push(driver) === undefined) properties.set(property, [driver]);
}

function readStacks({ objects }: FbxDocument, ticksPerSecond: number): Take[] {
  const targetsOf = cached((_: FbxObject): { object: FbxObject; property: string }[] => []);
  for (const object of objects) {
    for (const { object: input, property } of object.inputs) {
      if (input.kind === 'AnimationCurveNode' && property) targetsOf(input).push({ object, property });
    }
  }
  const curvesOf = cached((node: FbxObject): Driver['curves'] => {
    const curves: Driver['curves'] = [];
    for (const { object, property = '' } of node.inputs) {
      if (object.kind === 'AnimationCurve')
        curves[COMPONENTS[property.replace('d|', '')] ?? 0] ??= readCurve(object.record, ticksPerSecond);
    }
    return curves;
  });
  return objects
    .filter(({ kind }) => kind === 'AnimationStack')
    .map((stack) => {
      const span = ['LocalStart', 'LocalStop'].map((name) => stack.number(name, 0) / ticksPerSecond);
      const take: Take = { name: stack.name, span, drivers: new Map() };
      for (const [index, layer] of [...new Set(stack.sources('AnimationLayer'))].entries()) {
        if (layer.number('Mute', 0)) continue;
        const blend =
          index === 0
            ? { weight: 1, isAdded: false }
            : { weight: layer.number('Weight', 100) / 100, isAdded: layer.number('BlendMode', 0) === 0 };
        for (const node of layer.sources('AnimationCurveNode')) {
          for (const { object, property } of targetsOf(node))
            drive(take, object, property, { curves: curvesOf(node), ...blend });
        }
      }
      return take;
    });
}

function readOldTakes({ top, byId }: FbxDocument, ticksPerSecond: number): Take[] {
  return children(child(top, 'Takes'), 'Take').map((record) => {
    const span = Array.from(numbersIn(record, 'LocalTime') ?? [], (ticks) => ticks / ticksPerSecond);
    const take: Take = { name: String(record.values[0]), span, drivers: new Map() };
    const readChannels = (parent: FbxRecord, object: FbxObject): void => {
      for (const channel of children(parent, 'Channel')) {
        const name = String(channel.values[0]);
        if (name === 'Transform') {
          readChannels(channel, object);
          continue;
        }
        const parts = children(channel, 'Channel');
        const curves = (parts.length > 0 ? parts : [channel]).map((part) => readOldCurve(part, ticksPerSecond));
        drive(take, object, OLD_PROPERTIES.get(name) ?? name.replace(/ \(Shape\)$/, ''), {
          curves,
          weight: 1,
          isAdded: false,
        });
      }
    };
    for (const entry of record.children) {
      const object = byId.get(String(entry.values[0]));
      if (object) readChannels(entry, object);
    }
    return take;
  });
}

/** The one that was active comes first. Those that move nothing are left out. */
export function readTakes(document: FbxDocument): Take[] {
  const { top, version } = document;
  const clock = numbersIn(child(child(top, 'FBXHeaderExtension'), 'OtherFlags'), 'TCDefinition')?.[0] ?? 127;
  const ticksPerSecond = clock === 127 ? 46_186_158_000 : 141_120_000;
  const takes = (version < 7000 ? readOldTakes : readStacks)(document, ticksPerSecond);
  const isActive = ({ name }: Take): number => Number(name === textIn(child(top, 'Takes'), 'Current'));
  return takes.filter(({ drivers }) => drivers.size > 0).sort((a, b) => isActive(b) - isActive(a));
}

/** Its stated span, or else that of its keys. */
export function spanOf({ span: [start, end], drivers }: Take): [startSeconds: number, endSeconds: number] {
  if (end > start && end - start < 1e9) return [start, end];
  const curves = [...drivers.values()]
    .flatMap((properties) => [...properties.values()].flat())
    .flatMap(({ curves }) => curves);
  return [0, curves.reduce((last, keys) => Math.max(last, keys?.at(-1)?.seconds ?? 0), 0)];
}

export function momentOf(object: FbxObject, { drivers }: Take, seconds: number): Moment {
  const properties = drivers.get(object);
  if (!properties) return object;
  const driven = (property: string, component: number, rest: number): number =>
    (properties.get(property) ?? []).reduce((below, { curves, weight, isAdded }) => {
      const keys = curves[component];
      if (!keys?.length) return below;
      const value = sampleCurve(keys, seconds);
      if (!isAdded) return (1 - weight) * below + weight * value;
      return property === 'Lcl Scaling' ? below * (1 + weight * (value - 1)) : below + weight * value;
    }, rest);
  return {
    number: (property, absent) => driven(property, 0, object.number(property, absent)),
    vector: (property, absent) =>
      object.vector(property, absent).map((rest, axis) => driven(property, axis, rest)) as Vec3,
  };
}
