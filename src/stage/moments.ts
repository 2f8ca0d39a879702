// The scene that one picture shows: its motion over the time that the shutter is open.
import type { Camera, Scene } from '../scene/scene.ts';
import type { Frame } from './frames.ts';
import { exposedScene } from './shutter.ts';

/** The share of the shutter's time at each of the poses that a picture is framed by. */
const FRAMED_SHARES = [0, 0.25, 0.5, 0.75, 1];

export function framedMoments(frames: Frame[], shutterSeconds: number): Frame[] {
  if (shutterSeconds === 0) return frames;
  return frames.flatMap((frame) =>
    FRAMED_SHARES.map((share) => ({ ...frame, timeSeconds: frame.timeSeconds + share * shutterSeconds })),
  );
}

/** By what poses a stage, which outlives a plan: a new camera must not make the tracer pack the motion again. */
const lastExposures = new WeakMap<object, { key: string; scene: Scene }>();

/** `poseAt` may differ from that of the last call for `poser` only as `choices` do. */
export function sceneOver(
  poser: object,
  poseAt: (seconds: number) => Scene,
  choices: unknown[],
  openSeconds: number,
  shutterSeconds: number,
): Scene {
  if (shutterSeconds === 0) return poseAt(openSeconds);
  const key = JSON.stringify([openSeconds, shutterSeconds, choices]);
  const last = lastExposures.get(poser);
  const scene = last?.key === key ? last.scene : exposedScene(poseAt, openSeconds, shutterSeconds);
  lastExposures.set(poser, { key, scene });
  return scene;
}

/** What `see` makes of a file's camera. Where that follows the file's, it does so at every key. */
export function cameraOver(see: (fileCamera: Camera | undefined) => Camera, fileCamera: Camera | undefined): Camera {
  const camera = see(fileCamera);
  return camera.motion ? { ...camera, motion: camera.motion.map(see) } : camera;
}
