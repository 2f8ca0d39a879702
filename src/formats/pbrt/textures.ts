// Turns pbrt's textures into graphs.
import * as g from '../../scene/graph/build.ts';
import { type GraphNode, inOrder } from '../../scene/graph/graph.ts';
import { MOST_STEPS } from '../../scene/graph/program.ts';
import { identity, normalize, transformDirection } from '../../scene/matrix.ts';
import type { TextureImage } from '../../scene/texture.ts';
import { pathsToTry } from '../shared/files.ts';
import { textureOf } from '../shared/float-image.ts';
import { type Image, imagePaint } from '../shared/image-paint.ts';
import type { Images } from '../shared/images.ts';
import { quoted } from '../shared/numbers.ts';
import { bake, type Layout } from '../shared/paint.ts';
import type { Description } from './description.ts';
import type { Entity } from './entity.ts';
import { whereIs } from './lexer.ts';
import { coordinatesOf, dots, fractal, marble, pointIn, vectorOf, windy } from './procedural.ts';

type Type = keyof Description['textures'];

/** How UVs themselves lie on an image, whose rows run downward. */
export const UPRIGHT: Pick<Layout, 'scale' | 'offset'> = { scale: [1, -1], offset: [0, 1] };

/** Builders keep constants below this, so one that reaches it has overflowed. */
const LARGEST_CONSTANT = 3e38;

/** As an image, checks of two colours can be a plain texture. */
const CHECKS: g.ImageNode['texture'] = {
  image: {
    name: 'checkerboard',
    width: 2,
    height: 2,
    bitDepth: 16,
    decode: async () =>
      Uint16Array.from({ length: 16 }, (_, at) => (at % 4 === 3 || (at >= 4 && at < 12) ? 0xffff : 0)),
  },
  wrapU: 'repeat',
  wrapV: 'repeat',
  filter: 'nearest',
};

export class Textures {
  readonly #description: Description;
  readonly #images: Images;
  /** Undefined while it is being made. */
  readonly #made = new Map<Entity, GraphNode | undefined>();
  readonly #singles = new Map<Image, Map<string | number, TextureImage>>();

  constructor(description: Description, images: Images) {
    this.#description = description;
    this.#images = images;
  }

  /** A parameter that is a texture or a plain value. */
  async value(entity: Entity, name: string, type: Type): Promise<GraphNode | undefined> {
    const reference = entity.string(name, 'texture');
    if (reference === undefined) {
      const color = entity.color(name);
      return color && g.node(color);
    }
    const defined = this.#description.textures;
    const own = defined[type].has(reference) ? type : type === 'float' ? 'spectrum' : 'float';
    const texture = defined[own].get(reference);
    if (!texture)
      entity.fail(`there is no texture ${quoted(reference)}`, 'Define it with Texture', entity.find(name, 'texture'));
    if (!this.#made.has(texture)) {
      this.#made.set(texture, undefined);
      // Going on in a later turn keeps a long chain of textures off the stack.
      await undefined;
      const value = await this.#make(texture, own);
      if (g.constantOf(value)?.some((lane) => !(Math.abs(lane) < LARGEST_CONSTANT)))
        texture.fail('its value is too large');
      if (inOrder([value]).length > MOST_STEPS) texture.fail(`it is made of more than ${MOST_STEPS} parts`);
      this.#made.set(texture, value);
    }
    const value = this.#made.get(texture) ?? texture.fail(`${quoted(reference)} is made of itself`);
    return own === type || own === 'float' ? value : g.swizzle(value, 0);
  }

  /** The image that a parameter names. */
  async image(entity: Entity, name: string): Promise<Image | undefined> {
    const path = entity.string(name);
    const where = whereIs(entity.find(name, 'string') ?? entity.at);
    return path ? this.#images.open(pathsToTry('', path), where) : undefined;
  }

  async #make(entity: Entity, type: Type): Promise<GraphNode> {
    const input = async (name: string, otherwise: number, own = type): Promise<GraphNode> =>
      (await this.value(entity, name, own)) ?? g.node(otherwise);
    const worldFromTexture = this.#description.textureSpaces.get(entity) ?? identity();
    const point = pointIn(worldFromTexture);
    const coordinates = (): GraphNode => coordinatesOf(entity, point);
    const kinds: Record<string, () => GraphNode | Promise<GraphNode>> = {
      constant: () => input('value', 1),
      imagemap: () => this.#imageMap(entity, type, coordinates()),
      scale: async () => g.multiply(await input('tex', 1), await input('scale', 1, 'float')),
      mix: async () => g.mix(await input('tex1', 0), await input('tex2', 1), await input('amount', 0.5, 'float')),
      async directionmix() {
        const direction = normalize(transformDirection(worldFromTexture, vectorOf(entity, 'dir', [0, 1, 0])));
        return g.mix(await input('tex2', 1), await input('tex1', 0), g.abs(g.dot(g.geometry('flatNormal'), direction)));
      },
      async checkerboard() {
        const isSolid = entity.within('dimension', 2, 3) === 3;
        const isOdd = isSolid
          ? g.modulo(g.dot(g.floor(point), 1), 2)
          : g.swizzle(g.image(CHECKS, g.multiply(coordinates(), 0.5)), 0);
        return g.mix(await input('tex1', 1), await input('tex2', 0), isOdd);
      },
      async bilerp() {
        const [s, t] = [0, 1].map((axis) => g.swizzle(coordinates(), axis));
        const low = g.mix(await input('v00', 0), await input('v10', 0), s);
        return g.mix(low, g.mix(await input('v01', 1), await input('v11', 1), s), t);
      },
      dots: async () => g.select(await input('outside', 0), await input('inside', 1), dots(coordinates())),
      fbm: () => fractal(entity, point),
      wrinkled: () => fractal(entity, point),
      windy: () => windy(point),
      marble: () => marble(entity, point),
    };
    if (!Object.hasOwn(kinds, entity.kind)) {
      entity.note('a plain value takes its place');
      return g.node(0.5);
    }
    const value = await kinds[entity.kind]();
    entity.finish();
    return value;
  }

  /** An image's alpha if it has any, and else the mean of its colours. */
  #single(image: TextureImage, encoding: 'srgb' | number): TextureImage {
    const made = this.#singles.get(image) ?? new Map<string | number, TextureImage>();
    this.#singles.set(image, made);
    const paint = imagePaint(image, {
      scale: [1, 1],
      offset: [0, 0],
      wrap: 'clamp',
      filter: 'nearest',
      encoding,
      channel: 'cover',
    });
    if (!made.has(encoding)) made.set(encoding, bake(paint, 'linear').image);
    return made.get(encoding) as TextureImage;
  }

  async #imageMap(entity: Entity, type: Type, coordinates: GraphNode): Promise<GraphNode> {
    // Samples do the averaging that these would.
    entity.pass('maxanisotropy');
    const mode = entity.string('wrap') ?? 'repeat';
    if (!/^(repeat|clamp|black)$/.test(mode)) entity.note(`"clamp" takes the place of the wrap mode ${quoted(mode)}`);
    const written = entity.string('encoding') ?? 'sRGB';
    const encoding = written === 'sRGB' ? 'srgb' : written === 'linear' ? 1 : Number(/^gamma (.+)/.exec(written)?.[1]);
    if (encoding !== 'srgb' && !(encoding > 0))
      entity.fail(`there is no encoding ${quoted(written)}`, 'Use "sRGB", "linear" or "gamma 2.2"');
    if (!entity.string('filename')) entity.fail('it needs a "string filename"');
    const opened = await this.image(entity, 'filename');
    const [wrap, filter] = [
      mode === 'repeat' ? mode : 'clamp',
      entity.string('filter') === 'point' ? 'nearest' : 'linear',
    ] as const;
    const read = (image: TextureImage, isSrgb = false): GraphNode =>
      g.image(
        { image, wrapU: wrap, wrapV: wrap, filter, encoding: isSrgb ? 'srgb' : 'linear' },
        g.add(g.multiply(coordinates, UPRIGHT.scale), UPRIGHT.offset),
      );

    let texel = g.node(type === 'float' ? 1 : 0.5);
    if (opened) {
      const { image, scale, offset } = textureOf(opened);
      const curve = image === opened ? encoding : 1;
      const stored =
        type === 'float'
          ? g.swizzle(read(this.#single(image, curve)), 0)
          : g.power(read(image, curve === 'srgb'), curve === 'srgb' ? 1 : curve);
      texel = g.add(g.multiply(stored, scale[0]), offset[0]);
    }
    if (mode === 'black') texel = g.select(texel, 0, g.dot(g.less(0.5, g.abs(g.subtract(coordinates, 0.5))), 1, 2));
    const scaled = g.multiply(texel, entity.number('scale') ?? 1);
    return entity.bool('invert') ? g.max(g.complement(scaled), 0) : scaled;
  }
}
