import { invert } from './matrix.ts';
import type { Camera, Vec3 } from './scene.ts';

export interface Size {
  width: number;
  height: number;
}

/**
 * In pixels from the picture's top left corner. fx and fy are pixels per scene unit for an orthographic camera,
 * and per radian for a panorama.
 */
export interface Intrinsics {
  fx: number;
  fy: number;
  cx: number;
  cy: number;
}

export type Optics = Pick<Camera, 'projection' | 'pixelAspect' | 'shift'>;

export const PANORAMA: Optics = { projection: { type: 'equirectangular', width: 2 * Math.PI, height: Math.PI } };

export function intrinsicsOf({ projection, pixelAspect = 1, shift = [0, 0] }: Optics, size: Size): Intrinsics {
  const span = projection.type === 'perspective' ? 2 * Math.tan(projection.fovYRadians / 2) : projection.height;
  const fy = size.height / span;
  const fx = projection.type === 'equirectangular' ? size.width / projection.width : fy / pixelAspect;
  return { fx, fy, cx: size.width * (0.5 - shift[0]), cy: size.height * (0.5 + shift[1]) };
}

export function shiftOf(cx: number, cy: number, { width, height }: Size): [number, number] {
  return [0.5 - cx / width, cy / height - 0.5];
}

export function opticsOf({ fx, fy, cx, cy }: Intrinsics, size: Size): Optics {
  return {
    projection: { type: 'perspective', fovYRadians: 2 * Math.atan(size.height / 2 / fy) },
    pixelAspect: fy / fx,
    shift: shiftOf(cx, cy, size),
  };
}

/** In pixels from the picture's top left corner. */
export interface Edges {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** Where the points fall in a flat picture, with their lens blur. Undefined if one is not in front of the camera. */
export function projectedEdges(points: Vec3[], camera: Camera, size: Size): Edges | undefined {
  if (camera.projection.type === 'equirectangular') return undefined;
  const m = invert(camera.worldFromCamera);
  const { fx, fy, cx, cy } = intrinsicsOf(camera, size);
  const { apertureRadius = 0, focusDistance = 1 } = camera.lens ?? {};
  const edges = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  const along = (axis: number, p: Vec3): number =>
    m[axis] * p[0] + m[4 + axis] * p[1] + m[8 + axis] * p[2] + m[12 + axis];
  for (const point of points) {
    const x = along(0, point);
    const y = along(1, point);
    const z = along(2, point);
    if (z >= 0) return undefined;
    const shrink = camera.projection.type === 'perspective' ? -1 / z : 1;
    const blur = apertureRadius * Math.abs(1 + z / focusDistance);
    edges.left = Math.min(edges.left, cx + fx * (x - blur) * shrink);
    edges.right = Math.max(edges.right, cx + fx * (x + blur) * shrink);
    edges.top = Math.min(edges.top, cy - fy * (y + blur) * shrink);
    edges.bottom = Math.max(edges.bottom, cy - fy * (y - blur) * shrink);
  }
  return edges;
}
