// What an instance of a geometry or a controller shows, with the materials that it binds.
import type { AssetMesh, AssetPrimitive } from '../../scene/asset.ts';
import type { Material } from '../../scene/material.ts';
import type { Vec3 } from '../../scene/scene.ts';
import type { SceneFiles } from '../reader.ts';
import { cached } from '../shared/report.ts';
import { materialOf, PLAIN_SHADING, showsColors } from '../shared/shading.ts';
import { childOf, childrenOf, localName, type XmlElement } from '../shared/xml.ts';
import { type ColladaMorph, type ColladaSkin, readMorph, readSkin } from './controllers.ts';
import type { ColladaDocument } from './document.ts';
import { type ColladaGeometry, readGeometry } from './geometry.ts';
import { imageOpener, type OpenImage, readShading } from './materials.ts';

export interface Shown {
  mesh: AssetMesh;
  origin: Vec3;
  skin?: ColladaSkin;
  morph?: ColladaMorph;
}

interface Form extends Omit<Shown, 'mesh'> {
  name: string;
  pieces: (ColladaGeometry['pieces'][number] & Pick<AssetPrimitive, 'targets' | 'influences'>)[];
  /** By the materials of the pieces. */
  meshes: Map<string, AssetMesh>;
}

export class Meshes {
  readonly materials: Material[] = [];
  readonly #document: ColladaDocument;
  readonly #openImage: OpenImage;
  readonly #geometryOf = cached((geometry: XmlElement) => readGeometry(geometry, this.#document));
  readonly #formOf = cached((element: XmlElement) => this.#readForm(element));
  readonly #indices = cached((_: XmlElement | undefined) => new Map<string, number>());

  constructor(document: ColladaDocument, files: SceneFiles) {
    this.#document = document;
    this.#openImage = imageOpener(document, files);
  }

  async of(instance: XmlElement): Promise<Shown | undefined> {
    const source = this.#document.follow(instance, 'url', localName(instance).replace('instance_', ''));
    const form = source && this.#formOf(source);
    if (!form) return undefined;
    const bindings = childrenOf(childOf(instance, 'bind_material', 'technique_common'), 'instance_material');
    const bySymbol = new Map(bindings.map((binding) => [binding.attributes.symbol, binding]));
    const primitives: AssetPrimitive[] = [];
    for (const { geometry, symbol, uvSets, targets, influences } of form.pieces) {
      const binding = bySymbol.get(symbol) ?? (symbol ? undefined : bindings[0]);
      const element = binding
        ? this.#document.follow(binding, 'target', 'material')
        : this.#document.find(symbol, 'material');
      const sets = childrenOf(binding, 'bind_vertex_input').map(
        ({ attributes }) => [attributes.semantic, uvSets.indexOf(attributes.input_set)] as const,
      );
      const material = await this.#material(
        element,
        new Map(sets.filter(([, set]) => set > 0)),
        !element && showsColors(geometry.colors, undefined),
      );
      const colors = showsColors(geometry.colors, this.materials[material]) ? geometry.colors : undefined;
      primitives.push({ geometry: { ...geometry, colors }, material, targets, influences });
    }
    const key = primitives.map(({ material }) => material).join();
    const mesh = form.meshes.get(key) ?? { name: form.name, primitives };
    form.meshes.set(key, mesh);
    return { ...form, mesh };
  }

  /** A skin may lie over a morph, and that over a geometry. */
  #readForm(top: XmlElement): Form | undefined {
    const document = this.#document;
    const below = (layer: XmlElement | undefined, above: XmlElement | undefined): XmlElement | undefined =>
      layer ? document.follow(layer, 'source', 'geometry', 'controller') : above;
    const skinElement = childOf(top, 'skin');
    const underSkin = below(skinElement, top);
    const morphElement = childOf(underSkin, 'morph');
    const base = below(morphElement, underSkin);
    if (base && localName(base) !== 'geometry')
      throw document.fault(top, 'its controllers form a cycle, or a longer chain than a skin over a morph');
    const geometry = base && this.#geometryOf(base);
    if (!geometry) return undefined;
    const skin = skinElement && readSkin(skinElement, geometry.positions.count, document);
    const morph = morphElement && readMorph(morphElement, geometry, document);
    const pieces = geometry.pieces.map((piece) => ({
      ...piece,
      targets: morph?.targetsFor(piece.vertexPoints),
      influences: skin && [skin.bindings.of(piece.vertexPoints)],
    }));
    return { name: geometry.name, origin: geometry.origin, skin, morph, pieces, meshes: new Map() };
  }

  async #material(element: XmlElement | undefined, uvSets: Map<string, number>, isPainted: boolean): Promise<number> {
    const [indices, key] = [this.#indices(element), `${[...uvSets]} ${isPainted}`];
    const known = indices.get(key);
    if (known !== undefined) return known;
    const uvSetOf = (texcoord: string): number => uvSets.get(texcoord) ?? 0;
    const made = materialOf(
      element ? await readShading(element, uvSetOf, this.#openImage, this.#document) : PLAIN_SHADING,
    );
    indices.set(key, this.materials.length);
    return this.materials.push(isPainted ? { ...made, baseColor: [1, 1, 1] } : made) - 1;
  }
}
