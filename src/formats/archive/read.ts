// A zip that holds a model and its textures, as stores deliver them. A .kmz is one too.
import { InputError } from '../../platform/errors.ts';
import type { Asset } from '../../scene/asset.ts';
import type { Reader, ReadOptions, SceneFiles } from '../reader.ts';
import { baseName } from '../shared/files.ts';
import { filesInSet } from '../shared/memory.ts';
import { decodePercents } from '../shared/names.ts';
import { quoted } from '../shared/numbers.ts';
import { openZip, type Zip } from './zip.ts';

/** What the registry knows. */
export interface Formats {
  modelsAmong(paths: string[]): string[];
  read: Reader;
}

const ARCHIVE = /\.(zip|kmz)$/i;
/** macOS adds a namesake for every file. */
const LITTER = /(^|\/)(__MACOSX\/|\.)/;
const DEEPEST_ARCHIVE = 3;
const MOST_LISTED = 5;

const stemOf = (path: string): string =>
  baseName(path)
    .replace(/\.\w+$/, '')
    .normalize()
    .toLowerCase();

/** Stores sort the textures into folders of their own, and convert some of them, whatever the model says. */
function filesOf(zip: Zip, paths: string[], main: string, name: string): SceneFiles {
  const near = filesInSet(
    main,
    paths.map((path) => [path, () => zip.read(path)]),
  );
  const anywhere = (wanted: string) => (fault: unknown) => {
    if (!(fault instanceof InputError) || zip.has(wanted)) throw fault;
    const alike = paths.filter((path) => stemOf(path) === stemOf(wanted));
    const isImage = (path: string): boolean => /\.(png|jpe?g|webp|tga|bmp|tiff?|dds|psd)$/i.test(path);
    const found =
      alike.find((path) => baseName(path).toLowerCase() === baseName(wanted).toLowerCase()) ??
      alike.find((path) => isImage(wanted) && isImage(path));
    if (found !== undefined) return zip.read(found);
    throw new InputError({ file: wanted, problem: 'it is not in the archive', remedy: 'Pack it with the model' });
  };
  return {
    name: `${name}/${main}`,
    read: (path) => (path === undefined ? zip.read(main) : near.read(path).catch(anywhere(path))),
    readUri: (uri) => near.readUri(uri).catch(anywhere(decodePercents(uri))),
  };
}

/** The likeliest first: nearest the top, then named as the archive is, then the largest. */
function modelsIn(zip: Zip, paths: string[], name: string, { modelsAmong }: Formats): string[] {
  const plain = modelsAmong(paths.filter((path) => !ARCHIVE.test(path)));
  const depthOf = (path: string): number => path.split('/').length;
  const isNamesake = (path: string): number => Number(stemOf(path) === stemOf(name));
  return (plain.length > 0 ? plain : modelsAmong(paths)).sort(
    (a, b) => depthOf(a) - depthOf(b) || isNamesake(b) - isNamesake(a) || zip.sizeOf(b) - zip.sizeOf(a),
  );
}

/** `outerSizes` are those of the archives that hold this one, from the outside in. */
export async function readArchive(
  files: SceneFiles,
  options: ReadOptions,
  formats: Formats,
  outerSizes: number[] = [],
): Promise<Asset> {
  const file = files.name;
  if (outerSizes.length >= DEEPEST_ARCHIVE) {
    throw new InputError({ file, problem: 'its archives are nested too deeply', remedy: 'Unpack them first' });
  }
  const bytes = await files.read();
  const zip = openZip(bytes, file, options.limits, outerSizes[0]);
  const paths = zip.paths.filter((path) => !LITTER.test(path));
  const models = modelsIn(zip, paths, file, formats);
  const listed = (some: string[]): string =>
    some.slice(0, MOST_LISTED).map(quoted).join(', ') + (some.length > MOST_LISTED ? ' and more' : '');
  if (models.length === 0) {
    const problem = `the archive holds no model that splitray reads${paths.length > 0 ? `, only ${listed(paths)}` : ''}`;
    throw new InputError({ file, problem, remedy: 'Download it in another format, such as glTF or FBX' });
  }
  const readModel = async (path: string): Promise<Asset> => {
    const inner = filesOf(zip, paths, path, file);
    const asset = await (ARCHIVE.test(path)
      ? readArchive(inner, options, formats, [...outerSizes, bytes.length])
      : formats.read(inner, options));
    if (models.length === 1) return asset;
    const readVariant = async (name: string): Promise<Asset> => {
      if (models.includes(name)) return readModel(name);
      if (asset.readVariant) return asset.readVariant(name);
      if (asset.variants?.includes(name)) return asset;
      throw new InputError({
        file,
        problem: `there is no variant "${name}"`,
        remedy: `Choose one of ${listed(variants)}`,
      });
    };
    const variants = [...(asset.variants ?? []), ...models];
    return { ...asset, variants, readVariant };
  };
  if (models.length > 1) {
    options.warn(
      `${file}: it holds ${models.length} models. The default is ${quoted(models[0])}; variant chooses ${listed(models.slice(1))}.`,
    );
  }
  return readModel(models[0]);
}
