// From a three.js scene to plain arrays.
import {
  type BatchedMesh,
  Box3,
  type Camera,
  Color,
  type InstancedMesh,
  type Light,
  type Material,
  Matrix4,
  Mesh,
  type MeshStandardMaterial,
  type Object3D,
  Vector3,
} from 'three';
import type { InstanceData, LampData, MaterialData, MeshData, SceneData } from '../api/browser.ts';
import type { ImagePixels, Pace, Warn } from '../api/internal-browser.ts';
import { type Dome, domeOf, lampOf } from './lights.ts';
import { convertMaterial, shortcomingOf } from './materials.ts';
import { idOf, Memo } from './memo.ts';
import { describe } from './names.ts';
import { primitiveOf, type Run, runKey, runsOf, usesOwnTangents } from './primitives.ts';
import { type ReadImage, recipeKey } from './textures.ts';
import { attributeKey, type Pose, poseOf, readVertices, type Vertices, verticesKey } from './vertices.ts';

export interface Converted extends Required<Omit<SceneData, 'ground'>> {
  ground?: SceneData['ground'];
  domes: Dome[];
  /** The first material with an `envMap`, for apps that light each material and not the scene. */
  mapped?: MeshStandardMaterial;
}

/** One drawn copy of a mesh, at the instant the scene was walked. */
interface Placement {
  mesh: Mesh;
  runs: Run[];
  pose: Pose;
  worldFromObject: number[];
  tint?: Color;
}

/** A floor may rise by this share of its width and still count as level. */
const LEVEL_SLOPE = 1e-3;

const catchesShadows = ({ material }: Run): boolean => 'isShadowMaterial' in material;

function placementsOf(mesh: Mesh, runs: Run[]): Placement[] {
  const whole = { mesh, runs, pose: poseOf(mesh), worldFromObject: mesh.matrixWorld.toArray() };
  const copies = mesh as InstancedMesh;
  if (!copies.isInstancedMesh) return [whole];
  const matrix = new Matrix4();
  const morphs = copies.morphTexture && new Mesh(mesh.geometry);
  return Array.from({ length: Math.min(copies.count, copies.instanceMatrix.count) }, (_, index) => {
    copies.getMatrixAt(index, matrix);
    if (morphs) copies.getMorphAt(index, morphs);
    const tint = copies.instanceColor ? new Color().fromBufferAttribute(copies.instanceColor, index) : undefined;
    const pose = morphs ? poseOf(morphs) : whole.pose;
    return { ...whole, pose, tint, worldFromObject: matrix.premultiply(mesh.matrixWorld).toArray() };
  });
}

function groundOf(mesh: Mesh): SceneData['ground'] {
  const box = new Box3().expandByObject(new Mesh(mesh.geometry)).applyMatrix4(mesh.matrixWorld);
  const size = box.getSize(new Vector3());
  const radius = Math.max(size.x, size.z) / 2;
  if (size.y > 2 * LEVEL_SLOPE * radius) return undefined;
  return { centerWorld: box.getCenter(new Vector3()).toArray(), fadeStartRadius: 0.8 * radius, fadeEndRadius: radius };
}

/** Converts a scene again and again. What has not changed is the same object from one result to the next. */
export class SceneConverter {
  readonly #readImage: ReadImage;
  readonly #warn: Warn;
  readonly #images = new Memo<ImagePixels>();
  readonly #vertices = new Memo<Vertices>();
  readonly #meshes = new Memo<MeshData>();

  constructor(readImage: ReadImage, warn: Warn) {
    this.#readImage = (recipe) => this.#images.get(recipeKey(recipe), () => readImage(recipe));
    this.#warn = warn;
  }

  async convert(root: Object3D, camera: Camera, pace: Pace): Promise<Converted> {
    const { placements, ...rest } = this.#walk(root, camera);
    const materials: MaterialData[] = [];
    const indices = new Map<string, number>();
    const indexOf = async ({ mesh, tint }: Placement, material: Material): Promise<number> => {
      const ownTangents = usesOwnTangents(mesh, material);
      const key = `${idOf(material)} ${ownTangents} ${tint?.toArray()}`;
      if (!indices.has(key)) {
        indices.set(key, materials.length);
        materials.push(await convertMaterial(material, { tint, ownTangents }, this.#readImage, this.#about(mesh)));
      }
      return indices.get(key) as number;
    };
    const instances: InstanceData[] = [];
    for (const placement of placements) {
      const { mesh, runs, pose, worldFromObject } = placement;
      const worn: number[] = [];
      for (const { material } of runs) worn.push(await indexOf(placement, material));
      const shape = verticesKey(mesh, pose);
      const vertices = await this.#vertices.get(shape, () => readVertices(mesh, pose, pace));
      const key = [idOf(vertices), attributeKey(mesh.geometry.index), runs.map(runKey), worn].join(' ');
      const data = await this.#meshes.get(key, () => ({
        primitives: runs.map((run, index) => ({ ...primitiveOf(mesh, vertices, run), material: worn[index] })),
      }));
      instances.push({ name: describe(mesh), mesh: data, worldFromObject });
      await pace();
    }
    for (const memo of [this.#images, this.#vertices, this.#meshes]) memo.endPass();
    return { ...rest, instances, materials };
  }

  #about(object: Object3D): Warn {
    return (rest) => this.#warn(`${describe(object)} ${rest}.`);
  }

  /** In one go, so that an app that goes on animating cannot tear the picture. */
  #walk(root: Object3D, camera: Camera): Omit<Converted, 'instances' | 'materials'> & { placements: Placement[] } {
    const placements: Placement[][] = [];
    const lamps: LampData[] = [];
    const domes: Dome[] = [];
    let ground: SceneData['ground'];
    let mapped: MeshStandardMaterial | undefined;
    const addLight = (light: Light): void => {
      const dome = domeOf(light);
      const lamp = dome ? undefined : lampOf(light, this.#about(light));
      if (dome) domes.push(dome);
      if (lamp) lamps.push(lamp);
    };
    const addCatcher = (mesh: Mesh): void => {
      const floor = ground ? undefined : groundOf(mesh);
      ground ??= floor;
      if (!floor) this.#about(mesh)('is left out: only one level surface can catch shadows');
    };
    const addMesh = (mesh: Mesh): void => {
      const all = runsOf(mesh);
      const runs = all.filter((run) => !catchesShadows(run));
      if (runs.length < all.length) addCatcher(mesh);
      const shortcoming = runs.map(({ material }) => shortcomingOf(material)).find(Boolean);
      if (shortcoming) this.#about(mesh)(shortcoming);
      mapped ??= runs
        .map(({ material }) => material as MeshStandardMaterial)
        .find((one) => one.isMeshStandardMaterial && one.envMap);
      if (runs.length > 0) placements.push(placementsOf(mesh, runs));
    };
    if (root.matrixWorldAutoUpdate) root.updateMatrixWorld();
    root.traverseVisible((object) => {
      if (!object.layers.test(camera.layers)) return;
      const { isMesh, isBatchedMesh, geometry } = object as BatchedMesh;
      if ((object as Light).isLight) addLight(object as Light);
      else if (isMesh && !isBatchedMesh && !('isInstancedBufferGeometry' in geometry)) addMesh(object as Mesh);
      else if (geometry) this.#about(object)('is left out: only a Mesh, InstancedMesh or SkinnedMesh is traced');
    });
    return { placements: placements.flat(), lamps, domes, ground, mapped };
  }
}
