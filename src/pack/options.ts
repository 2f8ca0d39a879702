import type { Environment, Vec3 } from '../scene/scene.ts';
import type { Backfaces } from './triangle-sets.ts';

/** A level floor that only catches shadows. They fade out between the two radii. */
export interface ShadowFloor {
  centerWorld: Vec3;
  fadeStartRadius: number;
  fadeEndRadius: number;
}

export interface SceneOptions {
  environment: Environment;
  backfaces: Backfaces;
  ground?: ShadowFloor;
  /** Other poses will follow: each mesh keeps a tree of its own, at some cost in tracing speed. */
  animated?: boolean;
  /** For the BVH build. */
  threads?: number;
  signal?: AbortSignal;
}
