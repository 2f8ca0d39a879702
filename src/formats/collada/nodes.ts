// What a node has besides meshes: its transforms, a camera, a light.
import type { AssetCamera } from '../../scene/asset.ts';
import {
  add,
  dot,
  fromColumns,
  identity,
  lookAt,
  multiply,
  normalize,
  scale,
  subtract,
  vectorAt,
} from '../../scene/matrix.ts';
import type { Lamp, Matrix4, Vec3 } from '../../scene/scene.ts';
import { lampOf } from '../shared/classic-lamp.ts';
import { clamp } from '../shared/numbers.ts';
import { isSound, rotation, scaling, translation } from '../shared/transforms.ts';
import { childOf, childrenOf, localName, type XmlElement } from '../shared/xml.ts';
import { matrixOf } from './controllers.ts';
import { type ColladaDocument, findBelow, nameOf, numberIn, numbersIn } from './document.ts';

/** Shifts points along the second vector, so that the first turns toward it by the angle. */
function skew(values: number[]): Matrix4 {
  const [turned, along] = [1, 4].map((first) => normalize(vectorAt(values.slice(first), 0)));
  const across = normalize(subtract(turned, scale(along, dot(turned, along))));
  const before = Math.atan2(dot(turned, along), dot(turned, across));
  const slope = Math.tan(before + (values[0] * Math.PI) / 180) - Math.tan(before);
  const shifted = (axis: Vec3): Vec3 => add(axis, scale(along, slope * dot(axis, across)));
  return fromColumns(shifted([1, 0, 0]), shifted([0, 1, 0]), shifted([0, 0, 1]), [0, 0, 0]);
}

const TRANSFORMS = new Map<string, (values: number[]) => Matrix4>([
  ['matrix', (values) => matrixOf(values)],
  ['translate', translation],
  ['scale', scaling],
  ['rotate', (values) => rotation(vectorAt(values, 0), values[3])],
  ['lookat', (values) => lookAt(vectorAt(values, 0), vectorAt(values, 1), vectorAt(values, 2))],
  ['skew', skew],
]);

export const transformsOf = (node: XmlElement): XmlElement[] =>
  childrenOf(node).filter((one) => TRANSFORMS.has(localName(one)));

/** `drive` may change the numbers of each transform. */
export function parentFromNode(
  node: XmlElement,
  document: ColladaDocument,
  drive?: (transform: XmlElement, values: number[]) => void,
): Matrix4 {
  return transformsOf(node).reduce<Matrix4>((matrix, transform) => {
    const values = [...numbersIn(transform)];
    drive?.(transform, values);
    const product = multiply(matrix, TRANSFORMS.get(localName(transform))?.(values) ?? identity());
    if (isSound(product)) return product;
    throw document.fault(transform, `its ${localName(transform)} has too few numbers, or one that is not finite`);
  }, identity());
}

export function readCamera(camera: XmlElement, nodeName: string, unitMetres: number): AssetCamera {
  const [lens] = childrenOf(childOf(camera, 'optics', 'technique_common'));
  const isFlat = lens !== undefined && localName(lens) === 'orthographic';
  const [halfWidth, halfHeight] = ['x', 'y'].map((axis) => {
    const value = numberIn(childOf(lens, axis + (isFlat ? 'mag' : 'fov')), 0);
    return isFlat ? value * unitMetres : Math.tan((value * Math.PI) / 360);
  });
  const ratio = halfWidth && halfHeight ? halfWidth / halfHeight : numberIn(childOf(lens, 'aspect_ratio'), 0);
  const aspectRatio = ratio > 0.01 && ratio < 100 ? ratio : undefined;
  const half = halfHeight || halfWidth / (aspectRatio ?? 1) || 0.4;
  return {
    names: [nodeName, nameOf(camera)].filter(Boolean),
    aspectRatio,
    projection: isFlat
      ? { type: 'orthographic', height: clamp(2 * half, 1e-9, 1e30) }
      : { type: 'perspective', fovYRadians: clamp(2 * Math.atan(half), 1e-4, 3.1) },
  };
}

/** `distance` is from the file's origin, in its units. */
export function readLamp(
  light: XmlElement,
  distance: number,
  unitMetres: number,
  { report }: ColladaDocument,
): Lamp | undefined {
  const [source] = childrenOf(childOf(light, 'technique_common'));
  const type = source && localName(source);
  if (type !== 'point' && type !== 'spot' && type !== 'directional') {
    report.warn(undefined, 'ambient lights are left out; an environment takes their place');
    return undefined;
  }
  const reach = Math.max(distance, 1);
  const loss = ['constant', 'linear', 'quadratic'].reduce(
    (sum, term, power) => sum + numberIn(childOf(source, `${term}_attenuation`), power ? 0 : 1) * reach ** power,
    0,
  );
  const color = vectorAt(numbersIn(childOf(source, 'color')), 0);
  // Blender multiplies the colour by the lamp's watts.
  const isInWatts = findBelow(light, 'energy') !== undefined && Math.max(...color) > 1;
  const outerConeDegrees = numberIn(childOf(source, 'falloff_angle'), 180) / 2;
  const brightness = isInWatts
    ? 1 / (type === 'directional' ? Math.PI : 4 * Math.PI ** 2)
    : numberIn(findBelow(light, 'intensity'), 1) / (loss || 1);
  return lampOf({
    name: nameOf(light),
    type,
    color,
    brightness,
    distanceMetres: isInWatts ? 1 : reach * unitMetres,
    outerConeDegrees,
    innerConeDegrees: 0.85 * outerConeDegrees,
  });
}
