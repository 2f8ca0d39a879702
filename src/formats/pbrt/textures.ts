// Turns pbrt's graphs of textures into paints. UVs stay as the file gives them, with v upward.
import type { Rgb } from '../../scene/scene.ts';
import { pathsToTry } from '../shared/files.ts';
import { type Image, type ImageUse, imagePaint } from '../shared/image-paint.ts';
import type { Images } from '../shared/images.ts';
import { clamp, quoted } from '../shared/numbers.ts';
import {
  combine,
  grey,
  isConstant,
  type Layout,
  mapPaint,
  multiplyPaints,
  type Paint,
  type Pattern,
} from '../shared/paint.ts';
import type { Description } from './description.ts';
import type { Entity } from './entity.ts';
import { whereIs } from './lexer.ts';

type Type = keyof Description['textures'];
type Placement = Pick<Layout, 'scale' | 'offset'>;

/** A graph that shares its parts can take exponential time to evaluate. */
const MOST_STEPS = 256;
const BLEND_TEXELS = 256;

/** How UVs themselves lie on an image, whose rows run downward. */
export const UPRIGHT: Placement = { scale: [1, -1], offset: [0, 1] };

function placementOf(entity: Entity): Placement {
  const mapping = entity.string('mapping') ?? 'uv';
  if (mapping !== 'uv') entity.note(`UVs take the place of the mapping ${quoted(mapping)}`);
  const [u, v] = ['uscale', 'vscale'].map((name) => entity.number(name) ?? 1);
  return { scale: [u, -v], offset: [entity.number('udelta') ?? 0, 1 - (entity.number('vdelta') ?? 0)] };
}

/** A pattern of single values, given as a function of pbrt's texture coordinates. */
function formula(
  name: string,
  layout: Layout,
  { scale, offset }: Placement,
  value: (s: number, t: number) => number,
): Pattern {
  const result = grey(0);
  const sample = (u: number, v: number): Rgb =>
    result.fill(value(scale[0] * u + offset[0], 1 - scale[1] * v - offset[1]));
  return { name, layout, isDeep: false, steps: 1, load: async () => sample };
}

function blend(first: Paint, second: Paint, amount: Paint): Paint {
  return combine(
    [first, second, amount],
    (channel, [a, b, share]) => a[channel] + share[0] * (b[channel] - a[channel]),
  );
}

export class Textures {
  readonly #defined: Description['textures'];
  readonly #images: Images;
  /** Undefined while it is being made. */
  readonly #made = new Map<Entity, Paint | undefined>();

  constructor(defined: Description['textures'], images: Images) {
    this.#defined = defined;
    this.#images = images;
  }

  /** A parameter that is a texture or a plain value. */
  async paint(entity: Entity, name: string, type: Type): Promise<Paint | undefined> {
    const reference = entity.string(name, 'texture');
    if (reference === undefined) return entity.color(name);
    const own = this.#defined[type].has(reference) ? type : type === 'float' ? 'spectrum' : 'float';
    const texture = this.#defined[own].get(reference);
    if (!texture)
      entity.fail(`there is no texture ${quoted(reference)}`, 'Define it with Texture', entity.find(name, 'texture'));
    const known = this.#made.get(texture);
    if (known) return known;
    if (this.#made.has(texture)) texture.fail(`${quoted(reference)} is made of itself`);
    this.#made.set(texture, undefined);
    // Going on in a later turn keeps a long chain of textures off the stack.
    await undefined;
    const paint = await this.#make(texture, own);
    if (isConstant(paint) ? !paint.every((value) => Number.isFinite(Math.fround(value))) : paint.steps > MOST_STEPS)
      texture.fail(isConstant(paint) ? 'its value is too large' : `it is made of more than ${MOST_STEPS} parts`);
    if (!isConstant(paint) && paint.isLoose)
      texture.note('its parts repeat out of step, so it is right only for UVs from 0 to 1');
    this.#made.set(texture, paint);
    return paint;
  }

  /** The image that a parameter names. */
  async image(entity: Entity, name: string): Promise<Image | undefined> {
    const path = entity.string(name);
    const where = whereIs(entity.find(name, 'string') ?? entity.at);
    return path ? this.#images.open(pathsToTry('', path), where) : undefined;
  }

  async #make(entity: Entity, type: Type): Promise<Paint> {
    const input = async (name: string, otherwise: number, own = type): Promise<Paint> =>
      (await this.paint(entity, name, own)) ?? grey(otherwise);
    let paint: Paint;
    if (entity.kind === 'constant') paint = await input('value', 1);
    else if (entity.kind === 'imagemap') paint = await this.#imageMap(entity, type);
    else if (entity.kind === 'scale') paint = multiplyPaints(await input('tex', 1), await input('scale', 1, 'float'));
    else if (entity.kind === 'mix')
      paint = blend(await input('tex1', 0), await input('tex2', 1), await input('amount', 0.5, 'float'));
    else if (entity.kind === 'checkerboard')
      paint = blend(await input('tex1', 1), await input('tex2', 0), this.#checks(entity));
    else if (entity.kind === 'bilerp') {
      const placement = placementOf(entity);
      const layout: Layout = { ...placement, size: [BLEND_TEXELS, BLEND_TEXELS], wrap: 'clamp', filter: 'linear' };
      const [s, t] = [0, 1].map((axis) => formula('bilerp', layout, placement, (...st) => clamp(st[axis])));
      paint = blend(
        blend(await input('v00', 0), await input('v01', 1), t),
        blend(await input('v10', 0), await input('v11', 1), t),
        s,
      );
    } else {
      const isPair = entity.kind === 'directionmix';
      entity.note(`${isPair ? 'the mean of its two parts' : 'a plain value'} takes its place`);
      return isPair ? blend(await input('tex1', 0), await input('tex2', 1), grey(0.5)) : input('outside', 0.5);
    }
    entity.finish();
    return paint;
  }

  #checks(entity: Entity): Pattern {
    if ((entity.number('dimension') ?? 2) !== 2) entity.note('its checks follow the UVs, and do not fill space');
    const placement = placementOf(entity);
    const [scale, offset] = [placement.scale, placement.offset].map(([u, v]): [number, number] => [u / 2, v / 2]);
    const layout: Layout = { size: [2, 2], scale, offset, wrap: 'repeat', filter: 'nearest' };
    return formula('checkerboard', layout, placement, (s, t) => Math.abs((Math.floor(s) + Math.floor(t)) % 2));
  }

  async #imageMap(entity: Entity, type: Type): Promise<Paint> {
    // Samples do the averaging that these would.
    entity.pass('maxanisotropy');
    const wrap = entity.string('wrap') ?? 'repeat';
    if (wrap !== 'repeat' && wrap !== 'clamp') entity.note(`"clamp" takes the place of the wrap mode ${quoted(wrap)}`);
    const written = entity.string('encoding') ?? 'sRGB';
    const encoding = written === 'sRGB' ? 'srgb' : written === 'linear' ? 1 : Number(/^gamma (.+)/.exec(written)?.[1]);
    if (encoding !== 'srgb' && !(encoding > 0))
      entity.fail(`there is no encoding ${quoted(written)}`, 'Use "sRGB", "linear" or "gamma 2.2"');
    const use: ImageUse = {
      ...placementOf(entity),
      encoding,
      wrap: wrap === 'repeat' ? wrap : 'clamp',
      filter: entity.string('filter') === 'point' ? 'nearest' : 'linear',
      channel: type === 'float' ? 'cover' : undefined,
    };
    if (!entity.string('filename')) entity.fail('it needs a "string filename"');
    const image = await this.image(entity, 'filename');
    const scaled = multiplyPaints(
      image ? imagePaint(image, use) : grey(type === 'float' ? 1 : 0.5),
      grey(entity.number('scale') ?? 1),
    );
    return entity.bool('invert') ? mapPaint(scaled, (value) => Math.max(1 - value, 0)) : scaled;
  }
}
