// The asset's materials: one for each look, and each set of constant primvars and UDIM tile that it is worn with.
import type { Material } from '../../../scene/material.ts';
import type { Image } from '../../shared/image-paint.ts';
import type { Prim } from '../compose/prim.ts';
import { idOf } from '../compose/stage.ts';
import { Bindings } from './bindings.ts';
import { type Feed, type Look, readLook, type TextureFeed } from './network.ts';
import { convertLook } from './preview-surface.ts';
import { firstValue, readPrimvar, usualUvName } from './primvars.ts';
import { type Place, REST, type Reading } from './reading.ts';
import { feedInTile, UDIM } from './textures.ts';

/** The primvars that a material needs at the vertices. */
export interface Needs {
  /** By UV set. */
  uvNames: (string | undefined)[];
  colorName?: string;
  opacityName?: string;
}

/** A look as one prim wears it. */
export interface Outfit extends Needs {
  look: Look;
  /** The prim that messages name. */
  prim: Prim;
  /** Its texture that has UDIM tiles, with the name of its coordinates. */
  tiled?: TextureFeed;
}

const DISPLAY_FEEDS: Look['feeds'] = {
  diffuseColor: { primvar: 'displayColor' },
  opacity: { primvar: 'displayOpacity' },
};

const texturesOf = ({ feeds }: Look): TextureFeed[] => Object.values(feeds).flatMap(({ texture }) => texture ?? []);

function withFeeds(look: Look, change: (feed: Feed, input: string) => Feed): Look {
  return {
    ...look,
    feeds: Object.fromEntries(Object.entries(look.feeds).map(([input, feed]) => [input, change(feed, input)])),
  };
}

export class Materials {
  readonly list: Material[] = [];
  readonly #reading: Reading;
  readonly #bindings: Bindings;
  readonly #looks = new Map<Prim, Look>();
  readonly #indices = new Map<string, number>();
  readonly #converted: Map<string, Material>;

  /** `converted` outlasts the asset, so that its variants share what they have in common. */
  constructor(reading: Reading, converted: Map<string, Material>) {
    this.#reading = reading;
    this.#bindings = new Bindings(reading);
    this.#converted = converted;
  }

  /** For a prim, or for the faces of one of its subsets. Without `hasVertices`, a primvar counts by its first value. */
  outfitOf(place: Place, hasVertices: boolean, subset = place): Outfit {
    const material = this.#bindings.materialOf(subset);
    const varying: Record<string, string | undefined> = {};
    const usualName = usualUvName(place);
    const look = withFeeds(this.#lookOf(material), (feed, input) => {
      const { texture, primvar: name, constant } = feed;
      if (texture) {
        const isThere = texture.uvName && place.prim.attribute(`primvars:${texture.uvName}`);
        return { texture: { ...texture, uvName: isThere ? texture.uvName : usualName } };
      }
      const primvar = name ? readPrimvar(place, place.prim.at(REST), name) : undefined;
      if (!primvar) return { constant };
      const isEven = primvar.interpolation === 'constant' || primvar.values.length === primvar.size;
      if (isEven || !hasVertices || (input !== 'diffuseColor' && input !== 'opacity')) {
        if (!isEven) this.#reading.note(place.prim, `${input} cannot vary here, and takes the first value of ${name}`);
        return { constant: firstValue(primvar) };
      }
      varying[input] = name;
      return { constant: [1], primvar: name };
    });
    const textures = texturesOf(look);
    const uvNames = textures.length > 0 ? [...new Set(textures.map(({ uvName }) => uvName))] : [usualName];
    const tiled = textures.find(({ asset }) => asset.includes(UDIM));
    return {
      look,
      prim: material ?? place.prim,
      uvNames,
      colorName: varying.diffuseColor,
      opacityName: varying.opacity,
      tiled,
    };
  }

  /** Into `list`. */
  async indexOf({ look: whole, prim, uvNames }: Outfit, tile: number): Promise<number> {
    const look = withFeeds(whole, (feed) => (feed.texture ? { texture: feedInTile(feed.texture, tile) } : feed));
    const key = JSON.stringify(look, (field, value) =>
      value && (field === 'layer' || field === 'displaced') ? idOf(value) : value,
    );
    const known = this.#indices.get(key);
    if (known !== undefined) return known;
    let material = this.#converted.get(key);
    if (look.graph !== undefined) material ??= await (await import('./materialx.ts')).materialXOf(prim, this.#reading);
    if (!material) {
      const images = new Map<TextureFeed, Image | undefined>();
      const wholeFeeds = texturesOf(whole);
      for (const [at, feed] of texturesOf(look).entries())
        images.set(feed, await this.#image(feed, prim, feed !== wholeFeeds[at]));
      material = convertLook({ ...look, images, uvNames }, (problem) => this.#reading.note(prim, problem));
      if (look.displaced)
        material = await (await import('./materialx.ts')).withDisplacement(material, look.displaced, this.#reading);
    }
    this.#converted.set(key, material);
    this.#indices.set(key, this.list.length);
    return this.list.push(material) - 1;
  }

  /** A set of tiles may have gaps. */
  async #image({ asset, layer }: TextureFeed, prim: Prim, isTile: boolean): Promise<Image | undefined> {
    const { stacks, note } = this.#reading;
    if (!asset) return undefined;
    if (!isTile || (await stacks.exists(asset, layer))) return stacks.image(asset, layer, prim.path);
    note(prim, `the tile ${asset} cannot be read, so its faces are rendered without it`);
    return undefined;
  }

  #lookOf(material?: Prim): Look {
    if (!material) return { name: 'default', feeds: DISPLAY_FEEDS };
    const look = this.#looks.get(material) ??
      readLook(material, this.#reading) ?? { name: material.name, feeds: DISPLAY_FEEDS };
    this.#looks.set(material, look);
    return look;
  }
}
