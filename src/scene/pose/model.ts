// An asset that can be posed: at a time, in a variant, through a camera.
import { InputError, type Warn } from '../../platform/errors.ts';
import type { Asset, AssetMesh, AssetNode, AssetPrimitive, Clip } from '../asset.ts';
import { multiply } from '../matrix.ts';
import { distinctNames } from '../names.ts';
import { findOutlines } from '../outline.ts';
import type { Camera, Instance, Lamp, Matrix4, Mesh, Scene } from '../scene.ts';
import { MeshBuilder } from './meshes.ts';
import { invertible, nodesAt, parentsFirst, placeCamera, placeJoints, placeLamp, worldMatrices } from './nodes.ts';
import { type Roster, rosterOf } from './roster.ts';

/** Each choice is a name from the model's list of that kind, or a position in it. */
export interface PoseOptions {
  /** Seconds on the file's clock. Default 0. */
  time?: number;
  /** Default: all of them play. */
  animation?: string;
  variant?: string;
  gltfScene?: string | number;
  gltfCamera?: string | number;
  /** `false` saves the search for outline shells, which only matter while back faces are culled. */
  outlines?: boolean;
  /** By node, whatever the file says of it and of those above it. */
  visibility?: ReadonlyMap<number, boolean>;
}

/** Everything that decides one pose. */
interface Choices {
  roster: Roster;
  nodes: AssetNode[];
  variant: number;
  cameraNode?: number;
  outlines: ReadonlySet<AssetPrimitive>;
  visibility?: ReadonlyMap<number, boolean>;
}

export class Model {
  readonly asset: Asset;
  readonly variants: string[];
  readonly animations: string[];
  readonly cameras: string[];
  readonly scenes: string[];
  readonly #warn: Warn;
  readonly #order: number[];
  readonly #cameraNodes: number[];
  readonly #rosters = new Map<number | undefined, Roster>();
  readonly #builders = new WeakMap<AssetMesh, MeshBuilder>();
  readonly #sources = new WeakMap<Mesh, AssetMesh>();
  readonly #shells = new Map<string, Set<AssetPrimitive>>();

  constructor(asset: Asset, warn: Warn) {
    const { nodes, variants = [], clips = [], scenes = [] } = asset;
    this.asset = asset;
    this.#warn = warn;
    this.#order = parentsFirst(nodes);
    this.#cameraNodes = [...nodes.keys()].filter((index) => nodes[index].camera?.names.length);
    this.variants = distinctNames(variants);
    this.animations = clips.map(({ name }) => name);
    this.cameras = this.#cameraNodes.map((index) => nodes[index].camera?.names[0] ?? '');
    this.scenes = scenes.map(({ name }) => name);
  }

  /** When one animation ends, or the last of them. */
  durationSeconds(animation?: string): number {
    return this.clips(animation).reduce((last, { endSeconds }) => Math.max(last, endSeconds), 0);
  }

  /** The instances that a scene of the file can show, with the ids that they have in every pose. */
  roster(choice?: string | number): Roster {
    const { nodes, scenes = [], defaultScene = 0 } = this.asset;
    const index = choice === undefined ? defaultScene : this.#choose(choice, this.scenes, 'scene');
    const known = this.#rosters.get(index);
    if (known) return known;
    const roster = rosterOf(nodes, this.#order, scenes[index]?.roots);
    if (roster.firstIds.size === 0) this.#warn(`${this.asset.file}: the scene has no triangles.`);
    this.#rosters.set(index, roster);
    return roster;
  }

  /** Meshes, materials and images that do not change are the same objects from call to call. */
  pose({ time = 0, animation, variant, gltfScene, gltfCamera, outlines = true, visibility }: PoseOptions = {}): Scene {
    const choices: Choices = {
      roster: this.roster(gltfScene),
      nodes: this.#nodesAt(time, animation),
      variant: variant === undefined ? -1 : this.#choose(variant, this.variants, 'variant'),
      cameraNode: gltfCamera === undefined ? undefined : this.#chooseCamera(gltfCamera),
      outlines: new Set(),
      visibility,
    };
    if (!outlines || !this.asset.mayHaveOutlines) return this.#place(choices);
    const key = `${gltfScene} ${choices.variant}`;
    let shells = this.#shells.get(key);
    if (!shells) {
      // Shells are always sought in the first frame, so that they neither flicker nor depend on earlier calls.
      const first = this.#place({ ...choices, nodes: this.#nodesAt(0), visibility: undefined });
      shells = this.#findShells(first);
      this.#shells.set(key, shells);
      if (shells.size === 0 && time === 0 && animation === undefined && !visibility?.size) return first;
    }
    return this.#place({ ...choices, outlines: shells });
  }

  /** `worldFromNode` for each of the asset's nodes. */
  matricesAt(time: number, animation?: string): Matrix4[] {
    return worldMatrices(this.#nodesAt(time, animation), this.#order, this.asset.worldFromAsset);
  }

  #nodesAt(time: number, animation?: string): AssetNode[] {
    const tracks = this.clips(animation).flatMap((clip) => clip.tracks);
    return nodesAt(this.asset.nodes, tracks, time);
  }

  /** One by its name or position, or all. */
  clips(animation?: string): Clip[] {
    const { clips = [] } = this.asset;
    return animation === undefined ? clips : [clips[this.#choose(animation, this.animations, 'animation')]];
  }

  /** Finds a choice by its name, or else by its position. */
  #choose(choice: string | number, names: string[], kind: string): number {
    const named = typeof choice === 'string' ? names.indexOf(choice) : -1;
    if (named >= 0) return named;
    if (/^\d+$/.test(String(choice)) && Number(choice) < names.length) return Number(choice);
    const listed = names.map((name) => `"${name}"`).join(', ');
    const remedy = listed ? `Choose one of ${listed}` : `The file has no ${kind}s`;
    throw new InputError({ file: this.asset.file, problem: `there is no ${kind} "${choice}"`, remedy });
  }

  #chooseCamera(choice: string | number): number {
    const namesOf = (index: number): unknown[] => this.asset.nodes[index].camera?.names ?? [];
    return (
      this.#cameraNodes.find((index) => namesOf(index)[0] === choice) ??
      this.#cameraNodes.find((index) => namesOf(index).includes(choice)) ??
      this.#cameraNodes[this.#choose(choice, this.cameras, 'camera')]
    );
  }

  #findShells(scene: Scene): Set<AssetPrimitive> {
    const outlines = findOutlines(scene);
    const shellsOf = (mesh: Mesh): AssetPrimitive[] =>
      this.#sources.get(mesh)?.primitives.filter((_, at) => outlines.has(mesh.primitives[at])) ?? [];
    return new Set([...new Set(scene.instances.map(({ mesh }) => mesh))].flatMap(shellsOf));
  }

  #camera({ camera, place }: AssetNode, worldFromNode: Matrix4): Camera | undefined {
    const placed = camera && placeCamera(camera, worldFromNode);
    if (placed || !camera) return placed;
    const problem = 'its camera is scaled to nothing, so it has no direction';
    throw new InputError({ file: this.asset.file, place, problem, remedy: 'Export the model again' });
  }

  #place({ roster, nodes, variant, cameraNode, outlines, visibility }: Choices): Scene {
    const { file, materials, worldFromAsset, cameraMedium } = this.asset;
    // Joints and cameras may lie outside the chosen scene.
    const matrices = worldMatrices(nodes, this.#order, worldFromAsset);
    const isHidden = new Uint8Array(nodes.length);
    for (const index of this.#order) {
      const { hidden, parent } = nodes[index];
      const inherited = hidden || (parent !== undefined && isHidden[parent] === 1);
      isHidden[index] = Number(!(visibility?.get(index) ?? !inherited));
    }
    const instances: Instance[] = [];
    const lamps: Lamp[] = [];
    let viewer = cameraNode;
    for (const index of roster.nodes) {
      const { name, camera, lamp, mesh: source, skin, copies, weights = [] } = nodes[index];
      if (camera) viewer ??= index;
      if (isHidden[index]) continue;
      const placedLamp = lamp && placeLamp(lamp, matrices[index]);
      if (placedLamp) lamps.push(placedLamp);

      const firstId = roster.firstIds.get(index);
      if (firstId === undefined || !source?.primitives.length) continue;
      const isBound = skin && source.primitives.some(({ influences }) => influences?.length);
      const skinned = isBound ? placeJoints(skin, matrices) : undefined;
      const builder = this.#builders.get(source) ?? new MeshBuilder(source, file);
      const mesh = builder.build(index, { weights, joints: skinned?.joints }, variant, outlines);
      this.#builders.set(source, builder);
      this.#sources.set(mesh, source);
      const places = skinned
        ? [skinned.worldFromObject]
        : (copies?.map((copy) => copy && multiply(matrices[index], copy)) ?? [matrices[index]]);
      for (const [copy, matrix] of places.entries()) {
        const worldFromObject = matrix && invertible(matrix);
        if (worldFromObject) instances.push({ id: firstId + copy, name, mesh, worldFromObject });
      }
    }
    const camera = viewer === undefined ? undefined : this.#camera(nodes[viewer], matrices[viewer]);
    return { file, instances, lamps, materials, camera, cameraMedium };
  }
}
