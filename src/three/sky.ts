// The light from far away, and what is seen behind the scene.
import { Color, type Scene, SRGBColorSpace, type Texture, type WebGLRenderer } from 'three';
import type { PictureSettings, RadianceMap } from '../api/browser.ts';
import type { Pace } from '../api/internal-browser.ts';
import type { Dome } from './lights.ts';
import { rgbOf } from './materials.ts';

const PLAIN_SKY_ROWS = 32;

/** `map` times `intensity`, plus the domes. It changes `map`. */
export async function withDomes(
  map: RadianceMap | undefined,
  intensity: number,
  domes: Dome[],
  pace: Pace,
): Promise<RadianceMap> {
  const { width = 2 * PLAIN_SKY_ROWS, height = PLAIN_SKY_ROWS, rgb = new Float32Array(3 * width * height) } = map ?? {};
  for (let row = 0, at = 0; row < height; row++) {
    const down = (Math.PI * (row + 0.5)) / height;
    const [y, ring] = [Math.cos(down), Math.sin(down)];
    for (let column = 0; column < width; column++, at += 3) {
      for (let lane = 0; lane < 3; lane++) rgb[at + lane] *= intensity;
      const around = 2 * Math.PI * ((column + 0.5) / width - 0.5);
      for (const { above, below, upWorld } of domes) {
        const rise = upWorld[1] * y + ring * (upWorld[0] * Math.cos(around) + upWorld[2] * Math.sin(around));
        for (let lane = 0; lane < 3; lane++) rgb[at + lane] += (rise > 0 ? above : below)[lane];
      }
    }
    await pace();
  }
  return { width, height, rgb };
}

/** What three.js paints behind the picture, where tracing cannot: a texture of its own, or a CSS colour. */
export type Underlay = 'texture' | { fillStyle: string };

function showsEnvironment(scene: Scene, domes: Dome[]): boolean {
  return (
    scene.background === scene.environment &&
    (scene.background as Texture).colorSpace !== SRGBColorSpace &&
    scene.backgroundBlurriness === 0 &&
    scene.backgroundIntensity === scene.environmentIntensity &&
    scene.backgroundRotation.equals(scene.environmentRotation) &&
    domes.length === 0
  );
}

export function backgroundOf(
  scene: Scene,
  renderer: Pick<WebGLRenderer, 'getClearColor' | 'getClearAlpha'>,
  domes: Dome[],
): { background: PictureSettings['background']; underlay?: Underlay } {
  const color = (scene.background ?? renderer.getClearColor(new Color())) as Color;
  if (!color.isColor) {
    if (showsEnvironment(scene, domes)) return { background: 'environment' };
    return { background: 'transparent', underlay: 'texture' };
  }
  const alpha = scene.background ? 1 : renderer.getClearAlpha();
  if (alpha === 1) return { background: rgbOf(color) };
  const fillStyle = `rgb(from #${color.getHexString()} r g b / ${alpha})`;
  return { background: 'transparent', underlay: alpha > 0 ? { fillStyle } : undefined };
}
