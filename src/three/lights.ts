import type {
  AmbientLight,
  DirectionalLight,
  HemisphereLight,
  Light,
  Object3D,
  PointLight,
  RectAreaLight,
  SpotLight,
} from 'three';
import type { LampData } from '../api/browser.ts';
import { column, normalize, type Rgb, scale, subtract, type Vec3, type Warn } from '../api/internal-browser.ts';
import { rgbOf } from './materials.ts';
import { describe } from './names.ts';

/** The radiance of the sky's two halves that lights open surfaces as an ambient or hemisphere light does. */
export interface Dome {
  above: Rgb;
  below: Rgb;
  upWorld: Vec3;
}

const positionOf = (object: Object3D): Vec3 => column(object.matrixWorld.elements, 3);

/** As in three.js, a target that is not in the scene stays where its matrix was last updated. A sun has none. */
function aimOf(light: DirectionalLight | SpotLight): Vec3 {
  const aim = normalize(subtract(light.target ? positionOf(light.target) : [0, 0, 0], positionOf(light)));
  return aim.some(Boolean) ? aim : [0, -1, 0];
}

export function domeOf(light: Light): Dome | undefined {
  const above = rgbOf(light.color, light.intensity / Math.PI);
  if ((light as AmbientLight).isAmbientLight) return { above, below: above, upWorld: [0, 1, 0] };
  const { isHemisphereLight, groundColor } = light as HemisphereLight;
  if (!isHemisphereLight) return undefined;
  return { above, below: rgbOf(groundColor, light.intensity / Math.PI), upWorld: normalize(positionOf(light)) };
}

/** `warn` takes the rest of a sentence about the light. */
export function lampOf(light: Light, warn: Warn): LampData | undefined {
  const shared = { name: describe(light), color: rgbOf(light.color) };
  if ('isDirectionalLight' in light || 'isSunLight' in light) {
    const directionWorld = aimOf(light as DirectionalLight);
    return { ...shared, type: 'directional', directionWorld, illuminanceLux: light.intensity };
  }
  const positionWorld = positionOf(light);
  const { isRectAreaLight, width, height } = light as RectAreaLight;
  if (isRectAreaLight) {
    const [right, up] = [0, 1].map((axis) => normalize(column(light.matrixWorld.elements, axis)));
    // It shines along its -Z.
    const halves = { halfWidthWorld: scale(right, -width / 2), halfHeightWorld: scale(up, height / 2) };
    return { ...shared, ...halves, type: 'area', positionWorld, luminanceNits: light.intensity };
  }
  const { isSpotLight, distance, decay, angle, penumbra, map } = light as SpotLight;
  if (!isSpotLight && !(light as PointLight).isPointLight) {
    warn('is a kind of light that is not traced');
    return undefined;
  }
  if (decay !== 2) warn(`has a decay of ${decay}, and is traced with the physical decay of 2`);
  if (map) warn('is traced without its map');
  const point = { ...shared, positionWorld, intensityCandela: light.intensity, range: distance || undefined };
  if (!isSpotLight) return { ...point, type: 'point' };
  const outerConeRadians = Math.min(angle, Math.PI / 2);
  // The inner cone that gives three.js's fade: splitray's takes 1 - inner / outer of the cone's solid angle.
  const fullShare = (1 - Math.cos(outerConeRadians * (1 - Math.min(penumbra, 1)))) / (1 - Math.cos(outerConeRadians));
  const cone = { innerConeRadians: outerConeRadians * Math.min(fullShare || 0, 1), outerConeRadians };
  return { ...point, ...cone, type: 'spot', directionWorld: aimOf(light as SpotLight) };
}
