// The formats that are read. Each reader is loaded when it is first needed.
import { InputError } from '../platform/errors.ts';
import type { Asset } from '../scene/asset.ts';
import { withFiniteValues } from '../scene/faces/finite.ts';
import { markBakedShadows } from '../scene/faces/unseen.ts';
import { multiply } from '../scene/matrix.ts';
import type { Reader, ReadOptions, SceneFiles } from './reader.ts';
import { Y_UP_FROM_Z_UP } from './shared/upright.ts';

interface Format {
  extensions: string[];
  /** It may have `.gz` after its extension. */
  gzip?: boolean;
  /** It takes `smooth`. */
  smooths?: boolean;
  /** Scenes name such files as their parts, so among several files it is the model only if no scene is. */
  isPart?: boolean;
  load(): Promise<Reader>;
}

const meshFormat = (kind: 'obj' | 'ply' | 'stl' | 'xyz'): Format => ({
  extensions: [`.${kind}`],
  gzip: true,
  smooths: true,
  isPart: true,
  load: async () => {
    const { readMesh } = await import('./meshes/read.ts');
    return (files, options) => readMesh(files, kind, options);
  },
});

const GLTF: Format = { extensions: ['.glb', '.gltf'], load: async () => (await import('./gltf/read.ts')).readGltf };

const FORMATS: Format[] = [
  GLTF,
  meshFormat('obj'),
  meshFormat('ply'),
  meshFormat('stl'),
  { ...meshFormat('xyz'), extensions: ['.xyz', '.xyzn', '.xyzrgb', '.pts'], smooths: false },
  { extensions: ['.mtlx'], isPart: true, load: async () => (await import('./materialx/read.ts')).readPreview },
  { extensions: ['.pbrt'], gzip: true, load: async () => (await import('./pbrt/read.ts')).readPbrt },
  { extensions: ['.usdz', '.usd', '.usda', '.usdc'], load: async () => (await import('./usd/read.ts')).readUsd },
  { extensions: ['.vdb'], isPart: true, load: async () => (await import('./vdb/read.ts')).readVdb },
  { extensions: ['.fbx'], smooths: true, load: async () => (await import('./fbx/read.ts')).readFbx },
  { extensions: ['.dae'], smooths: true, load: async () => (await import('./collada/read.ts')).readCollada },
  { extensions: ['.3mf'], smooths: true, load: async () => (await import('./3mf/read.ts')).read3mf },
  {
    extensions: ['.step', '.stp', '.iges', '.igs'],
    gzip: true,
    load: async () => (await import('./cad/read.ts')).readCad,
  },
  {
    extensions: ['.zip', '.kmz'],
    isPart: true,
    load: async () => {
      const { readArchive } = await import('./archive/read.ts');
      return (files, options) => readArchive(files, options, { modelsAmong, read: readAsAuthored });
    },
  },
];

export const SCENE_EXTENSIONS = FORMATS.flatMap(({ extensions }) => extensions);

function endingIn({ extensions, gzip }: Format, name: string): string | undefined {
  const endings = gzip ? extensions.flatMap((extension) => [extension, `${extension}.gz`]) : extensions;
  const ending = endings.find((candidate) => name.toLowerCase().endsWith(candidate));
  return ending && name.slice(-ending.length);
}

const formatOf = (name: string): Format | undefined => FORMATS.find((format) => endingIn(format, name));

/** The ending that makes the name a model's, such as `.PLY.gz`. */
export function sceneExtensionOf(name: string): string | undefined {
  const format = formatOf(name);
  return format && endingIn(format, name);
}

/** Those of a set of files that are models in their own right. */
export function modelsAmong(paths: string[]): string[] {
  const models = paths.filter(formatOf);
  const ranks = [
    models.filter((path) => formatOf(path) === GLTF),
    models.filter((path) => !formatOf(path)?.isPart),
    models,
  ];
  return ranks.find((rank) => rank.length > 0) ?? [];
}

export function refuseUnknownFormat(file: string): void {
  if (formatOf(file)) return;
  const remedy = `Name a file that ends in ${SCENE_EXTENSIONS.join(', ')}`;
  throw new InputError({ file, problem: 'this is not a kind of scene that splitray reads', remedy });
}

/** Mends values that are not finite, applies `up`, and says so where `smooth` has no effect. */
export function adjustAsset(asset: Asset, options: ReadOptions): Asset {
  const { file, worldFromAsset, readVariant } = asset;
  if (options.smooth !== undefined && !formatOf(file)?.smooths) {
    options.warn(`${file}: smooth is ignored, since it is only for OBJ, PLY, STL, FBX, COLLADA and 3MF.`);
  }
  const turn = options.up === 'z' ? Y_UP_FROM_Z_UP : undefined;
  return {
    ...withFiniteValues(asset, options.warn),
    worldFromAsset: turn && worldFromAsset ? multiply(turn, worldFromAsset) : (turn ?? worldFromAsset),
    readVariant: readVariant && (async (name) => adjustAsset(await readVariant(name), options)),
  };
}

/** A name that tells nothing, as bare bytes have, is taken for glTF. */
async function readAsAuthored(files: SceneFiles, options: ReadOptions): Promise<Asset> {
  const read = await (formatOf(files.name) ?? GLTF).load();
  return read(files, options);
}

export async function readAsset(files: SceneFiles, options: ReadOptions): Promise<Asset> {
  return markBakedShadows(adjustAsset(await readAsAuthored(files, options), options));
}
