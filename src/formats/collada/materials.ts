// The effects of the common profile, and their images.
import type { Material, Wrap } from '../../scene/material.ts';
import { dot, vectorAt } from '../../scene/matrix.ts';
import type { Rgb } from '../../scene/scene.ts';
import { roughnessOf } from '../meshes/mtl-material.ts';
import type { SceneFiles } from '../reader.ts';
import { pathsToTry } from '../shared/files.ts';
import type { Image } from '../shared/image-paint.ts';
import { Images } from '../shared/images.ts';
import { decodePercents } from '../shared/names.ts';
import { linearFromSrgb, quoted } from '../shared/numbers.ts';
import { grey } from '../shared/paint.ts';
import { type ImageMap, PLAIN_SHADING, type Shading } from '../shared/shading.ts';
import { childOf, childrenOf, localName, type XmlElement } from '../shared/xml.ts';
import { type ColladaDocument, findBelow, nameOf, numberIn, numbersIn, subtree } from './document.ts';

export type OpenImage = (image: XmlElement) => Promise<Image | undefined>;

const LUMINANCE: Rgb = [0.212671, 0.71516, 0.072169];
const WRAPS: Record<string, Wrap | undefined> = { MIRROR: 'mirror', CLAMP: 'clamp', BORDER: 'clamp' };

export function imageOpener({ report }: ColladaDocument, files: SceneFiles): OpenImage {
  const elsewhere = new Map<string, () => ReturnType<SceneFiles['read']>>();
  const images = new Images(
    { ...files, read: (path = '') => elsewhere.get(path)?.() ?? files.read(path) },
    report.options,
  );
  return (image) => {
    const where = { file: report.file, place: `image ${quoted(nameOf(image))}` };
    const [from, hex] = [childOf(image, 'init_from'), childOf(image, 'data') ?? childOf(image, 'init_from', 'hex')];
    const uri = (childOf(from, 'ref') ?? from)?.text.trim() ?? '';
    if (!hex && !/^(https?|data):/i.test(uri)) {
      const path = uri.replace(/^file:(\/\/)?(\/(?=[a-z]:))?/i, '');
      return images.open(pathsToTry('', decodePercents(path)), where);
    }
    const name = `the image ${quoted(image.attributes.id ?? '')} at ${image.start}`;
    const fromHex = async () =>
      Uint8Array.from(hex?.text.match(/[\da-f]{2}/gi) ?? [], (pair) => Number.parseInt(pair, 16));
    elsewhere.set(name, hex ? fromHex : () => files.readUri(uri));
    return images.open([name], where);
  };
}

/** Maya's placement, which other exporters write too. */
function uvTransformOf(texture: XmlElement): ImageMap['uvTransform'] {
  const [width, height, left, up, radians] = ['repeatU', 'repeatV', 'offsetU', 'offsetV', 'rotateUV'].map((name, at) =>
    numberIn(findBelow(texture, name), at < 2 ? 1 : 0),
  );
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)];
  return [cos * width, -sin * height, left, sin * width, cos * height, up];
}

/** `uvSetOf` gives the mesh's UV set for what a texture calls its coordinates. */
export async function readShading(
  material: XmlElement,
  uvSetOf: (texcoord: string) => number,
  open: OpenImage,
  document: ColladaDocument,
): Promise<Shading> {
  const name = nameOf(material);
  const effect = document.follow(childOf(material, 'instance_effect'), 'url', 'effect');
  const technique = childOf(effect, 'profile_COMMON', 'technique');
  const shader = childrenOf(technique).find((one) => /^(constant|lambert|phong|blinn)$/.test(localName(one)));
  if (!shader) {
    if (effect) document.report.warn(`material ${quoted(name)}`, 'an effect without the common profile is plain grey');
    return { values: { ...PLAIN_SHADING.values, name }, maps: {} };
  }
  const parameters = new Map(
    subtree(effect)
      .filter((one) => localName(one) === 'newparam')
      .map((one) => [one.attributes.sid, one]),
  );
  const numbersOf = (input: string): Float64Array => {
    const [holder] = childrenOf(childOf(shader, input)).filter((one) => localName(one) !== 'texture');
    return numbersIn(
      holder && localName(holder) === 'param' ? childrenOf(parameters.get(holder.attributes.ref)).at(-1) : holder,
    );
  };
  const mapOf = async (input: XmlElement | undefined): Promise<ImageMap | undefined> => {
    const texture = childOf(input, 'texture');
    if (!texture) return undefined;
    const { texture: sid, texcoord = '' } = texture.attributes;
    const sampler = childOf(parameters.get(sid), 'sampler2D');
    const surface = parameters.get(childOf(sampler, 'source')?.text.trim() ?? '');
    // Many exporters name the image itself, in place of a sampler.
    const id =
      childOf(surface, 'surface', 'init_from')?.text ?? childOf(sampler, 'instance_image')?.attributes.url ?? sid;
    const element = document.find(id, 'image');
    if (!element)
      document.report.warn(
        `material ${quoted(name)}`,
        `the texture ${quoted(sid ?? '')} is left out, since the file does not define its image`,
      );
    const image = element && (await open(element));
    const [wrapU, wrapV] = ['wrap_s', 'wrap_t'].map(
      (axis) => WRAPS[childOf(sampler, axis)?.text.trim() ?? ''] ?? 'repeat',
    );
    return image && { image, uvSet: uvSetOf(texcoord), uvTransform: uvTransformOf(texture), wrapU, wrapV };
  };
  const colorOf = (input: string, absent: number, map?: ImageMap): Rgb => {
    const values = numbersOf(input);
    if (map || values.length < 3) return grey(map ? 1 : absent);
    return vectorAt(document.isFromSketchUp ? values.map(linearFromSrgb) : values, 0);
  };

  const kind = localName(shader);
  const maps: Shading['maps'] = {
    color: await mapOf(childOf(shader, kind === 'constant' ? 'emission' : 'diffuse')),
    emissive: await mapOf(kind === 'constant' ? undefined : childOf(shader, 'emission')),
    specular: await mapOf(childOf(shader, 'specular')),
    opacity: await mapOf(childOf(shader, 'transparent')),
    normal: await mapOf(findBelow(effect, 'bump')),
  };
  const mode = childOf(shader, 'transparent')?.attributes.opaque ?? 'A_ONE';
  const [filter, [amount = 1]] = [numbersOf('transparent'), numbersOf('transparency')];
  const cover =
    amount * (filter.length < 3 ? 1 : mode.startsWith('RGB') ? dot(vectorAt(filter, 0), LUMINANCE) : (filter[3] ?? 1));
  if (maps.opacity) maps.opacity.isInverted = mode.endsWith('ZERO');
  const [shininess = 20] = numbersOf('shininess');
  const values: Partial<Material> = {
    name,
    baseColor: kind === 'constant' ? colorOf('emission', 0, maps.color) : colorOf('diffuse', 0.8, maps.color),
    unlit: kind === 'constant',
    emissive: kind === 'constant' ? grey(0) : colorOf('emission', 0, maps.emissive),
    // Older exporters have transparency the wrong way round, and nobody means a surface to vanish.
    alpha: maps.opacity ? 1 : (mode.endsWith('ZERO') ? 1 - cover : cover) || 1,
    specular: 2 * Math.max(...colorOf('specular', 0, maps.specular)),
    // Blinn's may be an eccentricity, from 0 to 1.
    roughness: kind === 'blinn' && shininess > 0 && shininess < 1 ? Math.sqrt(shininess) : roughnessOf(shininess),
    ior: numbersOf('index_of_refraction')[0] ?? 1.5,
    // SketchUp writes a face that has two materials as two faces, back to back.
    doubleSided: !document.isFromSketchUp || numberIn(findBelow(effect, 'double_sided'), 0) === 1,
  };
  return { values, maps };
}
