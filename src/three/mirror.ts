import type { Camera, Scene, WebGLRenderer } from 'three';
import type { PictureSettings, Renderer } from '../api/browser.ts';
import { createPace, type Pace, type Warn } from '../api/internal-browser.ts';
import { editBetween } from './changes.ts';
import { type Converted, SceneConverter } from './convert.ts';
import { ReadBack } from './read-back.ts';
import { backgroundOf, withDomes } from './sky.ts';
import { sizeOf, texelsKey } from './textures.ts';
import { fittedCamera, jobCameraOf, type Size, toneOf } from './view.ts';

export interface MirroredView {
  settings: PictureSettings;
  /** Goes under the traced picture: an image of its size, or a CSS colour. */
  underlay?: ImageBitmap | string;
}

/** Keeps a splitray renderer's scene the same as an app's, sending only what has changed. */
export class Mirror {
  readonly #app: WebGLRenderer;
  readonly #tracer: Renderer;
  readonly #warn: Warn;
  readonly #readBack: ReadBack;
  readonly #converter: SceneConverter;
  #loaded?: Converted;
  #skyKey?: string;

  constructor(app: WebGLRenderer, tracer: Renderer, warn: Warn) {
    this.#app = app;
    this.#tracer = tracer;
    this.#warn = warn;
    this.#readBack = new ReadBack(app);
    this.#converter = new SceneConverter((recipe) => this.#readBack.image(recipe), warn);
  }

  async update(scene: Scene, appCamera: Camera, size: Size, signal: AbortSignal): Promise<MirroredView> {
    const pace = createPace(signal);
    const camera = fittedCamera(appCamera, size);
    const tone = toneOf(this.#app, this.#warn);
    if (scene.fog) this.#warn("The scene's fog is not traced.");
    if (this.#app.clippingPlanes.length > 0) this.#warn("The renderer's clipping planes are not traced.");
    const converted = await this.#converter.convert(scene, camera, pace);
    await this.#updateScene(converted);
    await this.#updateSky(scene, converted, pace);
    const { background, underlay } = backgroundOf(scene, this.#app, converted.domes);
    const ground = converted.ground ? 'shadow' : 'none';
    return {
      settings: { ...size, ...tone, camera: jobCameraOf(camera, size), background, ground, fileLights: true },
      underlay:
        underlay === 'texture'
          ? await createImageBitmap(await this.#readBack.backdrop(scene, camera, size))
          : underlay?.fillStyle,
    };
  }

  dispose(): void {
    this.#readBack.dispose();
  }

  /** Never aborted: a picture that is given up is mostly followed by one of the same scene. */
  async #updateScene(converted: Converted): Promise<void> {
    const edit = this.#loaded && editBetween(this.#loaded, converted);
    const { instances, materials, lamps, ground } = converted;
    if (!edit) await this.#tracer.load({ instances, materials, lamps, ground });
    else if (Object.values(edit).some((changes) => Object.keys(changes).length > 0)) await this.#tracer.edit(edit);
    this.#loaded = converted;
  }

  /** Always a map, if only a black one, so that splitray's own studio never lights the scene. */
  async #updateSky(scene: Scene, { domes, mapped }: Converted, pace: Pace): Promise<void> {
    const [given, rotation, intensity] =
      mapped && !scene.environment
        ? [mapped.envMap, mapped.envMapRotation, mapped.envMapIntensity]
        : [scene.environment, scene.environmentRotation, scene.environmentIntensity];
    const isLoaded = given && (Array.isArray(given.image) ? given.image.length > 0 : sizeOf(given).width > 0);
    if (given && !isLoaded) this.#warn('The environment has not loaded, and the scene is traced without it.');
    const texture = isLoaded ? given : undefined;
    const key = JSON.stringify([texelsKey(texture), rotation.toArray(), intensity, domes]);
    if (key === this.#skyKey) return;
    const map = texture && (await this.#readBack.environment(texture, rotation));
    await this.#tracer.loadEnvironment(await withDomes(map, intensity, domes, pace));
    this.#skyKey = key;
  }
}
