// All that the user has set, as the fields of a job.

import type { Frame, Hit, PassName, PictureSettings, SceneInfo } from 'splitray';
import {
  DEFAULT_AZIMUTH_DEGREES,
  DEFAULT_FILL,
  displacesRig,
  type RigName,
  type Size,
  scale,
  subtract,
  type Vec3,
} from '../api/internal-browser.ts';
import { depthOf, distanceOf, type PlacedCamera, placedFrom, rescaled, sizeOf } from './camera.ts';
import { resized, type SizedSettings } from './progressive.ts';

/** `map` is the environment that was opened, and `own` is the file's light or what the job came with. */
export type Light = RigName | 'map' | 'own';

/** A filtered pass takes no more camera rays than this. */
const PASS_SAMPLES = 64;
const DEFAULT_SAMPLES = 64;
/** Where a click finds the lens shut, its radius becomes this share of the distance in focus. */
const GENTLE_APERTURE = 0.02;

export class LiveJob {
  scene: SceneInfo;
  /** Without a width and a height, the picture fills the stage. */
  fields: PictureSettings;
  light: Light;
  pass?: PassName;
  /** A position in the scene's tree. */
  picked?: number;
  /** The exposure that the light was metered at, or 0. */
  baseStops = 0;
  readonly hasOwnLight: boolean;
  /** The last frame, whose camera is the one to move from. */
  #seen?: Frame;
  #placed?: PlacedCamera;
  #focus?: Vec3;
  /** The field of view that was asked for, and did not come with one of the file's cameras. */
  #ownFov?: number;

  constructor(scene: SceneInfo, { rig, ...fields }: PictureSettings, hasMap: boolean) {
    const isLit = (scene.lamps.length > 0 || scene.hasEnvironment) && fields.fileLights !== false;
    const { width = fields.height, height = width } = fields;
    this.scene = scene;
    this.fields = { samples: fields.timeLimit ? undefined : DEFAULT_SAMPLES, ...fields, width, height };
    this.#ownFov = typeof fields.camera === 'object' ? fields.camera.fov : undefined;
    this.hasOwnLight = isLit || Boolean(fields.environment?.color || fields.sky || fields.lights?.length);
    const keepsRig = !isLit && !fields.environment?.color && !fields.sky && !displacesRig(fields.lights);
    this.light = rig && rig !== 'none' ? rig : hasMap ? 'map' : keepsRig && !rig ? 'studio' : 'own';
  }

  /** What the next model takes over. */
  get lastingFields(): PictureSettings {
    const { width, height, samples, denoise, toneMap, background } = this.fields;
    return { width, height, denoise, toneMap, background, ...(samples && { samples }) };
  }

  /** In the space of the job's camera. */
  get bounds(): SceneInfo['bounds'] {
    const { bounds } = this.scene;
    if (!bounds || !this.fields.normalize) return bounds;
    const sides = subtract(bounds.max, bounds.min);
    const max = scale(sides, 0.5 / (Math.max(...sides) || 1));
    return { min: scale(max, -1), max };
  }

  get rig(): RigName | undefined {
    return this.light === 'map' || this.light === 'own' ? undefined : this.light;
  }

  get background(): NonNullable<PictureSettings['background']> {
    return this.fields.background ?? (this.rig ? 'white' : 'environment');
  }

  /** A job's own default depends on how its camera is given, and would change at the first drag. */
  get ground(): NonNullable<PictureSettings['ground']> {
    const { ground, sky, backplate } = this.fields;
    return ground ?? (this.background === 'environment' && !sky && !backplate ? 'none' : 'shadow');
  }

  /** The camera as it is now, however it was chosen. */
  get camera(): PlacedCamera | undefined {
    return this.#placed ?? (this.#seen && placedFrom(this.#seen.camera, this.bounds));
  }

  get isPlaced(): boolean {
    return this.#placed !== undefined;
  }

  /** The lens's radius, as a share of the distance in focus. */
  get aperture(): number {
    const { camera } = this;
    return camera?.apertureRadius ? camera.apertureRadius / (camera.focusDistance ?? distanceOf(camera)) : 0;
  }

  /** The settings of the picture, which are also the job's. */
  settings(stage: Size): SizedSettings {
    const { width = stage.width, height = stage.height, environment, camera } = this.fields;
    const { ground, pass } = this;
    const sky = this.light === 'own' ? this.fields.sky : undefined;
    const addsToRig =
      this.light === 'own' &&
      !sky &&
      !environment?.color &&
      this.fields.lights?.length &&
      !displacesRig(this.fields.lights);
    const rig = addsToRig ? 'none' : this.rig;
    const backplate = this.fields.background ? undefined : this.fields.backplate;
    const background = backplate ? undefined : this.background;
    const color = this.light === 'own' ? environment?.color : undefined;
    return {
      ...this.fields,
      ...{ width, height, rig, sky, background, backplate, ground, camera: this.#placed ?? camera },
      environment: environment && { ...environment, color },
      passes: pass && [pass],
    };
  }

  /** The least work that gives what is on show: a pass needs no light. */
  shown(stage: Size): SizedSettings {
    const settings = this.settings(stage);
    const samples = Math.min(settings.samples ?? PASS_SAMPLES, PASS_SAMPLES);
    return this.pass ? { ...settings, samples, maxBounces: 0, denoise: false } : settings;
  }

  /** Keeps a metered exposure, which would otherwise change with every move. */
  see(frame: Frame, size: Size): void {
    this.#seen = { ...frame, camera: rescaled(frame.camera, frame, size) };
    if (typeof this.fields.exposure === 'number' || this.pass) return;
    this.fields.exposure = this.baseStops = frame.exposure;
  }

  setLight(light: Light): void {
    const isAlike = (light === 'own') === (this.light === 'own');
    this.light = light;
    if (isAlike) return;
    // A scene's own light comes in any brightness, so what suited it suits nothing else.
    const { color } = this.fields.environment ?? {};
    this.fields = { ...this.fields, exposure: undefined, environment: color ? { color } : undefined };
  }

  setSize(size: Size | undefined, stage: Size): void {
    const { camera } = resized(this.settings(stage), size ?? stage);
    if (this.#placed) this.#placed = camera as PlacedCamera;
    else this.fields.camera = camera;
    this.fields = { ...this.fields, width: size?.width, height: size?.height };
  }

  /** One of the file's cameras with its own lens, or with no index the view that frames the model through this lens. */
  useCamera(index?: number): void {
    if (index !== undefined) this.#ownFov = undefined;
    const given = typeof this.fields.camera === 'object' ? this.fields.camera : undefined;
    const { apertureRadius } = this.camera ?? given ?? {};
    const lens =
      index === undefined && (this.#ownFov || apertureRadius) ? { fov: this.#ownFov, apertureRadius } : undefined;
    // Either 'auto' or a fill keeps the file's camera from being used.
    const passesOver = index === undefined && this.scene.cameras.length > 0;
    const camera = lens ?? (passesOver ? 'auto' : undefined);
    const fill = lens && passesOver ? DEFAULT_FILL : undefined;
    this.fields = { ...this.fields, camera, fill, gltfCamera: index, orbit: undefined };
    this.#placed = this.#seen = this.#focus = undefined;
  }

  /** Does nothing until a first frame has shown where the camera is. The point in focus stays sharp. */
  move(change: (camera: PlacedCamera, modelSize: number) => PlacedCamera): void {
    const before = this.camera;
    if (!before) return;
    const { orbit, fill, gltfCamera, camera: _, ...fields } = this.fields;
    if (orbit && this.rig) {
      // A rig follows a camera that frames the model, and no other.
      const rotation = (fields.environment?.rotation ?? 0) + orbit[0] - DEFAULT_AZIMUTH_DEGREES;
      fields.environment = { ...fields.environment, rotation };
    }
    this.fields = fields;
    const after = change(before, sizeOf(this.bounds));
    const depth = this.#focus ? depthOf(after, this.#focus) : 0;
    this.#placed = depth > 0 && after.apertureRadius ? { ...after, focusDistance: rounded(depth) } : after;
  }

  setFov(fov: number): void {
    this.#ownFov = fov;
    this.move((camera) => ({ ...camera, fov }));
  }

  setAperture(share: number): void {
    this.move((camera) => {
      if (share === 0) return { ...camera, apertureRadius: undefined, focusDistance: undefined };
      const depth = this.#focus ? Math.abs(depthOf(camera, this.#focus)) : camera.focusDistance;
      return { ...camera, apertureRadius: rounded(share * (depth || distanceOf(camera))) };
    });
  }

  /** With no hit, all is sharp again. */
  focusOn(hit: Hit | undefined): void {
    const { aperture } = this;
    this.#focus = hit?.position;
    this.setAperture(hit ? aperture || GENTLE_APERTURE : 0);
  }
}

function rounded(value: number): number {
  return Number(value.toPrecision(6));
}
