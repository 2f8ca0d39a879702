// A level camera keeps verticals upright, and shifts its lens in place of tilting.
import { InputError } from '../platform/errors.ts';
import { column, cross, dot, fromColumns, length, normalize, subtract } from '../scene/matrix.ts';
import { intrinsicsOf } from '../scene/projection.ts';
import type { Camera, Vec3 } from '../scene/scene.ts';

/** The sine of one degree. */
const LEAST_TILT_FROM_VERTICAL = 0.0174;

/** Right, up and back for a camera whose back was `back`, and how much its view rose for each step ahead. */
export function levelAxes(back: Vec3, up: Vec3): { axes: Vec3[]; slope: number } {
  const upright = normalize(up);
  const across = cross(upright, back);
  if (length(across) < LEAST_TILT_FROM_VERTICAL) {
    const problem = 'a camera that looks straight up or down cannot be level';
    throw new InputError({ place: 'camera.level', problem, remedy: 'Move it to one side, or leave "level" out' });
  }
  const right = normalize(across);
  return { axes: [right, upright, cross(right, upright)], slope: -dot(back, upright) / length(across) };
}

/** What was in the picture's centre stays there; for parallel rays, what was at the depth of `target`. */
export function levelled(camera: Camera, target: () => Vec3, up: Vec3 = [0, 1, 0]): Camera {
  const { projection, shift: [shiftX, shiftY] = [0, 0] } = camera;
  const [back, position] = [2, 3].map((at) => column(camera.worldFromCamera, at));
  const { axes, slope } = levelAxes(back, up);
  const worldFromCamera = fromColumns(axes[0], axes[1], axes[2], position);
  if (projection.type === 'equirectangular') return { ...camera, worldFromCamera };
  const reach = projection.type === 'perspective' ? 1 : dot(subtract(position, target()), axes[2]);
  const { fy } = intrinsicsOf(camera, { width: 1, height: 1 });
  return { ...camera, worldFromCamera, shift: [shiftX, shiftY + fy * slope * reach] };
}
