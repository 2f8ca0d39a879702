import type { Environment, Ground } from '../scene/scene.ts';
import type { Backfaces } from './triangle-sets.ts';

export interface SceneOptions {
  environment: Environment;
  backfaces: Backfaces;
  ground?: Ground;
  /** Other poses will follow: each mesh keeps a tree of its own, at some cost in tracing speed. */
  animated?: boolean;
  /** For the BVH build. */
  threads?: number;
  signal?: AbortSignal;
}
