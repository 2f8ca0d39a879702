// The meshes that models show. A geometry is shared by its instances, and each brings its own materials.
import type { AssetMesh, AssetPrimitive } from '../../scene/asset.ts';
import type { Material } from '../../scene/material.ts';
import type { Vec3 } from '../../scene/scene.ts';
import type { SceneFiles } from '../reader.ts';
import { type Piece, piecesOf } from '../shared/corner-mesh.ts';
import { cached } from '../shared/report.ts';
import { materialOf, PLAIN_SHADING, showsColors } from '../shared/shading.ts';
import { type FbxSkin, readChannels, readSkin, type ShapeChannel, targetOf } from './deformers.ts';
import type { FbxDocument, FbxObject } from './document.ts';
import { faceValues, readGeometry } from './geometry.ts';
import { readShading } from './materials.ts';
import { child } from './record.ts';
import { isTexture, type OpenTexture, textureOpener } from './textures.ts';

export interface Shown {
  mesh: AssetMesh;
  origin: Vec3;
  bones?: FbxSkin['bones'];
  channels: ShapeChannel[];
}

interface Form extends Omit<Shown, 'mesh'> {
  pieces: (Piece & Pick<AssetPrimitive, 'targets' | 'influences'> & { layerTextures: Map<string, number> })[];
  uvNames: string[];
  /** By the materials of the pieces. */
  meshes: Map<string, AssetMesh>;
}

/** Before version 7, textures belong to the model, and layers say which polygons have them. */
const TEXTURE_LAYERS = {
  DiffuseColor: 'LayerElementTexture',
  TransparentColor: 'LayerElementTransparentTextures',
  SpecularColor: 'LayerElementSpecularTextures',
  EmissiveColor: 'LayerElementEmissiveTextures',
  NormalMap: 'LayerElementNormalMapTextures',
  Bump: 'LayerElementBumpTextures',
};

function readForm(geometry: FbxObject, { report }: FbxDocument): Form {
  const polygons = readGeometry(geometry, report);
  const { origin, uvNames, faceSlots, faceStarts } = polygons;
  const pointCount = polygons.points.length / 3;
  const [skin, channels] = [readSkin(geometry, pointCount, report), readChannels(geometry)];
  const shapes = channels.flatMap((channel) => channel.shapes);
  const layers = Object.entries(TEXTURE_LAYERS).flatMap(([property, layer]) => {
    const ids = faceValues(child(geometry.record, layer), 'TextureId', faceStarts.length - 1);
    return ids ? [{ property, ids }] : [];
  });
  const warn = (problem: string): void => report.warn(geometry.place, problem);
  const pieces = piecesOf(polygons, report.options.smooth, warn).map((piece) => {
    report.add('decompressedBytes', 12 * shapes.length * piece.vertexPoints.length, geometry.place);
    const firstFace = faceSlots && layers.length > 0 ? Array.prototype.indexOf.call(faceSlots, piece.slot) : 0;
    return {
      ...piece,
      targets: shapes.map((shape) => targetOf(shape, pointCount, piece.vertexPoints)),
      influences: skin && [skin.bindings.of(piece.vertexPoints)],
      layerTextures: new Map(layers.map(({ property, ids }) => [property, ids[firstFace]])),
    };
  });
  return { pieces, origin, uvNames, channels, bones: skin?.bones, meshes: new Map() };
}

export class Meshes {
  readonly materials: Material[] = [];
  readonly #document: FbxDocument;
  readonly #openTexture: OpenTexture;
  readonly #formOf: (geometry: FbxObject) => Form;
  readonly #indices = new Map<string, number>();

  constructor(document: FbxDocument, files: SceneFiles) {
    this.#document = document;
    this.#openTexture = textureOpener(document, files);
    this.#formOf = cached((geometry) => readForm(geometry, document));
  }

  async of(model: FbxObject): Promise<Shown | undefined> {
    const geometry = child(model.record, 'Vertices') ? model : model.sources('Geometry')[0];
    if (!geometry) return undefined;
    if (!child(geometry.record, 'Vertices')) {
      const kind = geometry.subkind.slice(0, 40);
      if (kind !== 'Mesh')
        this.#document.report.warn(model.place, `${kind} geometry is left out; export it as polygons`);
      return undefined;
    }
    const form = this.#formOf(geometry);
    const [slots, modelTextures] = [model.sources('Material'), model.sources('Texture')];
    const primitives: AssetPrimitive[] = [];
    for (const { slot, geometry: whole, targets, influences, layerTextures } of form.pieces) {
      const source: FbxObject | undefined = slots[slot] ?? slots[0];
      const textures = new Map<string, FbxObject>();
      for (const [property, id] of layerTextures) if (modelTextures[id]) textures.set(property, modelTextures[id]);
      for (const { object, property = 'DiffuseColor' } of source?.inputs ?? []) {
        if (isTexture(object) && !textures.has(property)) textures.set(property, object);
      }
      const isPainted = !source && showsColors(whole.colors, undefined);
      const material = await this.#material(
        source ?? (textures.size > 0 ? model : undefined),
        textures,
        form,
        isPainted,
      );
      const colors = showsColors(whole.colors, this.materials[material]) ? whole.colors : undefined;
      primitives.push({ geometry: { ...whole, colors }, material, targets, influences, place: geometry.place });
    }
    const key = primitives.map(({ material }) => material).join();
    const mesh = form.meshes.get(key) ?? { name: geometry.name || model.name, primitives };
    form.meshes.set(key, mesh);
    return { ...form, mesh };
  }

  async #material(
    material: FbxObject | undefined,
    textures: Map<string, FbxObject>,
    { uvNames }: Form,
    isPainted: boolean,
  ): Promise<number> {
    const parts = [material, ...textures.values()].map((object) => object?.record.values[0]);
    const uvSets = [...textures.values()].map((texture) =>
      Math.max(uvNames.indexOf(String(texture.values('UVSet')?.[0])), 0),
    );
    const key = `${parts} ${uvSets} ${isPainted}`;
    const known = this.#indices.get(key);
    if (known !== undefined) return known;
    const open = (texture: FbxObject): ReturnType<OpenTexture> => this.#openTexture(texture, uvNames);
    const made = materialOf(material ? await readShading({ material, textures, open }, this.#document) : PLAIN_SHADING);
    this.#indices.set(key, this.materials.length);
    return this.materials.push(isPainted ? { ...made, baseColor: [1, 1, 1] } : made) - 1;
  }
}
