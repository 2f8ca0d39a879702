// Follows a material's connections to its UsdPreviewSurface, and from there to constants, primvars and textures.
import { radians } from '../../../scene/angles.ts';
import type { Texture } from '../../../scene/material.ts';
import { type Attribute, isNumbers } from '../compose/attribute.ts';
import type { FoundLayer } from '../compose/layer-stacks.ts';
import type { Prim } from '../compose/prim.ts';
import { idOf, primAt } from '../compose/stage.ts';
import { MATERIALX_NAME } from '../layer/materialx.ts';
import { finiteFloats } from './primvars.ts';
import { REST, type Reading } from './reading.ts';

export type UvTransform = NonNullable<Texture['uvTransform']>;

export interface TextureFeed {
  asset: string;
  layer: FoundLayer;
  /** `rgb`, `r`, `g`, `b` or `a`. */
  output: string;
  uvName?: string;
  /** With v running up. */
  uvTransform: UvTransform;
  wraps: string[];
  /** All three are rgba. */
  scale: number[];
  bias: number[];
  fallback: number[];
  colorSpace?: string;
}

/** What one input of the surface gets. `constant` also stands in for a primvar that a prim lacks. */
export interface Feed {
  constant?: number[];
  primvar?: string;
  texture?: TextureFeed;
}

export interface Look {
  name: string;
  /** By the names of UsdPreviewSurface's inputs. */
  feeds: Record<string, Feed>;
  /** The id of its prim, if that has a MaterialX network. The feeds then only stand in for one that cannot be run. */
  graph?: number;
  /** The preview surface, if it displaces. */
  displaced?: Prim;
}

/** Where a chain of connections ends: at a shader's output, or else at a value. */
export interface Upstream {
  shader?: Prim;
  output?: string;
  attribute?: Attribute;
}

const MOST_CONNECTIONS = 64;
const SURFACE_OUTPUTS = ['outputs:surface', 'outputs:mtlx:surface', 'outputs:glslfx:surface'];

/** Of the values along a chain, the outermost counts: that is how a material's inputs override its shaders'. */
export function upstreamOf(root: Prim, start: Prim, property: string): Upstream {
  let [prim, name, attribute] = [start, property, start.attribute(property)];
  for (let step = 0; step < MOST_CONNECTIONS; step++) {
    const [target] = prim.targets(name);
    const next = primAt(root, target);
    if (!next) break;
    [prim, name] = [next, target.split('.')[1] ?? ''];
    const isOutput = prim.typeName === 'Shader' && name.startsWith('outputs:');
    if (isOutput) return { shader: prim, output: name.slice('outputs:'.length), attribute };
    attribute = prim.attribute(name) ?? attribute;
  }
  return { attribute };
}

/** MaterialX has the preview nodes too, under longer names. */
export function shaderId(shader: Prim): string {
  const id = shader.at(REST).text('info:id') ?? '';
  return /^(?:ND_)?(Usd[A-Za-z\d]+)/.exec(id)?.[1] ?? id;
}

class NetworkReader {
  readonly #reading: Reading;

  constructor(reading: Reading) {
    this.#reading = reading;
  }

  feed(shader: Prim, input: string): Feed {
    const { shader: source, output = '' } = this.#upstream(shader, input);
    const constant = this.#numbers(shader, input);
    if (!source) return { constant };
    const id = shaderId(source);
    if (id === 'UsdPrimvarReader') {
      return { primvar: this.#text(source, 'varname'), constant: this.#numbers(source, 'fallback') ?? constant };
    }
    if (id === 'UsdUVTexture') return { texture: this.#texture(source, output) };
    this.#reading.note(source, `shaders of the kind "${id}" are not read`);
    return { constant };
  }

  #upstream(shader: Prim, input: string): Upstream {
    const upstream = upstreamOf(this.#reading.root, shader, `inputs:${input}`);
    if (upstream.attribute?.varies) this.#reading.note(shader, 'materials are not animated, and keep their first look');
    return upstream;
  }

  #numbers(shader: Prim, input: string): number[] | undefined {
    const value = this.#upstream(shader, input).attribute?.at(REST);
    const numbers = typeof value === 'number' ? Float32Array.of(value) : value;
    return isNumbers(numbers) && numbers.length > 0 ? Array.from(finiteFloats(numbers.slice(0, 4))) : undefined;
  }

  #text(shader: Prim, input: string): string | undefined {
    const value = this.#upstream(shader, input).attribute?.at(REST);
    return typeof value === 'string' && value ? value : undefined;
  }

  #texture(shader: Prim, output: string): TextureFeed {
    const rgba = (input: string, usual: number[]): number[] => Object.assign(usual, this.#numbers(shader, input));
    const { attribute: file } = this.#upstream(shader, 'file');
    const colorSpace = this.#text(shader, 'sourceColorSpace') ?? 'auto';
    const tagged = file?.spec.metadata?.get('colorSpace');
    return {
      asset: this.#text(shader, 'file') ?? '',
      layer: file?.layer ?? shader.opinions[0].layer,
      output: /^[rgba]$/.test(output) ? output : 'rgb',
      ...this.#coordinates(shader),
      wraps: ['wrapS', 'wrapT'].map((input) => this.#text(shader, input) ?? 'repeat'),
      scale: rgba('scale', [1, 1, 1, 1]),
      bias: rgba('bias', [0, 0, 0, 0]),
      fallback: rgba('fallback', [0, 0, 0, 1]),
      colorSpace: colorSpace !== 'auto' ? colorSpace : typeof tagged === 'string' && tagged ? tagged : undefined,
    };
  }

  /** Each UsdTransform2d scales, then turns counter-clockwise, then moves. */
  #coordinates(texture: Prim): Pick<TextureFeed, 'uvName' | 'uvTransform'> {
    let m: UvTransform = [1, 0, 0, 0, 1, 0];
    let { shader } = this.#upstream(texture, 'st');
    for (let step = 0; shader && shaderId(shader) === 'UsdTransform2d' && step < MOST_CONNECTIONS; step++) {
      const angle = radians(this.#numbers(shader, 'rotation')?.[0] ?? 0);
      const [width = 1, height = width] = this.#numbers(shader, 'scale') ?? [];
      const [x = 0, y = 0] = this.#numbers(shader, 'translation') ?? [];
      const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
      const row = (a: number, b: number, c: number): [number, number, number] => [
        width * (a * cos + b * sin),
        height * (b * cos - a * sin),
        a * x + b * y + c,
      ];
      m = [...row(m[0], m[1], m[2]), ...row(m[3], m[4], m[5])];
      ({ shader } = this.#upstream(shader, 'in'));
    }
    const uvName = shader && (this.#text(shader, 'varname') ?? this.#text(shader, 'geomprop'));
    return { uvName, uvTransform: Array.from(finiteFloats(Float64Array.from(m))) as UvTransform };
  }
}

/** A preview surface counts only if other nodes than USD's own feed it. */
function isMaterialX(shader: Prim, root: Prim): boolean {
  const feeding = shader.propertyNames('inputs:').flatMap((input) => upstreamOf(root, shader, input).shader ?? []);
  return [shader, ...feeding].some((node) => shaderId(node).startsWith('ND_'));
}

/** Undefined, with a warning, if the material has neither a preview surface nor MaterialX. */
export function readLook(material: Prim, reading: Reading): Look | undefined {
  const surfaces = SURFACE_OUTPUTS.flatMap((output) => upstreamOf(reading.root, material, output).shader ?? []);
  const surface = surfaces.find((shader) => shaderId(shader) === 'UsdPreviewSurface');
  const hasGraph = material.attribute(MATERIALX_NAME) || surfaces.some((shader) => isMaterialX(shader, reading.root));
  const graph = hasGraph ? idOf(material) : undefined;
  if (hasGraph && (!surface || isMaterialX(surface, reading.root))) return { name: material.name, feeds: {}, graph };
  if (!surface) {
    const kind = surfaces.length > 0 ? `is "${shaderId(surfaces[0])}" and not a` : 'has no';
    reading.note(material, `the material ${kind} UsdPreviewSurface, so display colours are used`);
    return undefined;
  }
  const reader = new NetworkReader(reading);
  const inputs = surface.propertyNames('inputs:').map((name) => name.slice('inputs:'.length));
  // Occlusion is traced.
  const used = inputs.filter((input) => !/^(occlusion|displacement|opacityMode)$/.test(input));
  const displacement = reader.feed(surface, 'displacement');
  const feeds = Object.fromEntries(used.map((input) => [input, reader.feed(surface, input)]));
  return {
    name: material.name,
    feeds,
    graph,
    displaced: displacement.texture || displacement.constant?.[0] ? surface : undefined,
  };
}
