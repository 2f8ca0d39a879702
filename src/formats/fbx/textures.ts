// Texture objects, and their images: embedded in the file, or beside it.
import type { SceneFiles } from '../reader.ts';
import { baseName, joinPaths, pathsToTry } from '../shared/files.ts';
import { Images } from '../shared/images.ts';
import type { ImageMap } from '../shared/shading.ts';
import type { FbxDocument, FbxObject } from './document.ts';
import { child, contentOf, type FbxRecord, textIn } from './record.ts';

/** `uvNames` are those of the mesh's UV sets. */
export type OpenTexture = (texture: FbxObject, uvNames: string[]) => Promise<ImageMap | undefined>;

export const isTexture = ({ kind }: FbxObject): boolean => kind === 'Texture' || kind === 'LayeredTexture';

/** Layers, and 3ds Max's Normal Bump and Color Correction maps, lead on to an image within a few steps. */
const MOST_STEPS = 8;

function pathsIn({ record }: FbxObject): string[] {
  const paths = ['RelativeFilename', 'FileName', 'Filename'].map((name) => textIn(record, name));
  return paths.filter((path) => /[^/\\.]$/.test(path)).map((path) => joinPaths('', path));
}

const pathsOf = (texture: FbxObject): string[] => [texture, ...texture.sources('Video')].flatMap(pathsIn);

function contentIn(video: FbxObject): FbxRecord | undefined {
  const content = child(video.record, 'Content');
  return content?.values.some((part) => (part as ArrayLike<unknown>).length > 0) ? content : undefined;
}

function placementOf(texture: FbxObject, uvNames: string[]): Omit<ImageMap, 'image'> {
  const [[left, up], [width, height]] = [texture.vector('Translation', 0), texture.vector('Scaling', 1)];
  const radians = (texture.vector('Rotation', 0)[2] * Math.PI) / 180;
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  const [a, b, d, e] = [cos * width, -sin * height, sin * width, cos * height];
  return {
    uvSet: Math.max(uvNames.indexOf(String(texture.values('UVSet')?.[0])), 0),
    uvTransform: texture.number('UVSwap', 0) ? [b, a, left, e, d, up] : [a, b, left, d, e, up],
    wrapU: texture.number('WrapModeU', 0) ? 'clamp' : 'repeat',
    wrapV: texture.number('WrapModeV', 0) ? 'clamp' : 'repeat',
  };
}

export function textureOpener({ objects, report }: FbxDocument, files: SceneFiles): OpenTexture {
  // Of several videos that name one file, only the first holds it.
  const contents = new Map<string, FbxRecord>();
  for (const video of objects) {
    const content = video.kind === 'Video' ? contentIn(video) : undefined;
    if (content) for (const path of pathsIn(video)) contents.set(path, content);
  }
  const embedded = new Map<string, FbxRecord>();
  const names = new Map<FbxRecord, string>();
  const embed = (content: FbxRecord, path: string): string => {
    const name = names.get(content) ?? `${baseName(path)} (embedded image ${names.size + 1})`;
    names.set(content, name);
    embedded.set(name, content);
    return name;
  };
  const read: SceneFiles['read'] = (path = '') => {
    const content = embedded.get(path);
    return content ? contentOf(content) : files.read(path);
  };
  const images = new Images({ ...files, read }, report.options);

  return async (first, uvNames) => {
    let texture: FbxObject | undefined = first;
    for (let step = 0; texture && step < MOST_STEPS; step++) {
      const paths = pathsOf(texture);
      const own = texture.sources('Video').map(contentIn).find(Boolean);
      const content = own ?? paths.map((path) => contents.get(path)).find(Boolean);
      if (content || paths.length > 0) {
        const places = content ? [embed(content, paths[0] ?? '')] : paths.flatMap((path) => pathsToTry('', path));
        const image = await images.open([...new Set(places)], { file: report.file, place: texture.place });
        return image && { image, ...placementOf(texture, uvNames) };
      }
      const below: FbxObject[] = texture.inputs.map(({ object }) => object).filter(isTexture);
      if (below.length > 1) report.warn(texture.place, 'only the first layer of a layered texture is used');
      texture = below[0];
    }
    report.warn(first.place, 'a texture that names no image, such as a procedural one, is left out');
    return undefined;
  };
}
