// Opens the glTF that is baked as the host of its own maps.
import { type Accessor, BufferUtils, type Document, type GLTF, ImageUtils } from '@gltf-transform/core';
import type { InstancedMesh } from '@gltf-transform/extensions';
import { floatsOf } from '../../formats/gltf/accessors.ts';
import { openContainer } from '../../formats/gltf/container.ts';
import { readDocument } from '../../formats/gltf/document.ts';
import type { ReadOptions, SceneFiles } from '../../formats/reader.ts';
import { InputError } from '../../platform/errors.ts';
import type { Model } from '../../scene/pose/model.ts';
import type { Cast } from '../../stage/cast.ts';
import type { Surface } from '../surface.ts';
import { type Attribute, GltfFile, rangeOf, type Values } from './file.ts';
import type { Berth, Host, Vertices } from './host.ts';
import { type Newcomer, seat, sweeperOf } from './references.ts';

const INSTANCING = 'EXT_mesh_gpu_instancing';
const MIME_TYPES: Record<string, string> = { webp: 'image/webp', avif: 'image/avif', ktx2: 'image/ktx2' };

/** With every buffer and image inside it. */
async function readWhole(files: SceneFiles, { allowMissing }: ReadOptions): Promise<() => GltfFile> {
  const { json, binary, embedded } = openContainer(await files.read(), files.name);
  const read = async (uri: string): Promise<Uint8Array> =>
    /^data:/i.test(uri) ? (embedded?.get(uri)?.() ?? BufferUtils.createBufferFromDataURI(uri)) : files.readUri(uri);
  const buffers: (Uint8Array | undefined)[] = [];
  const views: Uint8Array[] = [];
  for (const { buffer, byteOffset = 0, byteLength } of (json.bufferViews ?? []).map(rangeOf)) {
    const uri = json.buffers?.[buffer].uri;
    buffers[buffer] ??= uri === undefined ? binary : await read(uri);
    views.push((buffers[buffer] as Uint8Array).subarray(byteOffset, byteOffset + byteLength));
  }
  for (const image of json.images ?? []) {
    const { uri } = image;
    if (uri === undefined) continue;
    const bytes = await read(uri).catch((error) => {
      if (!allowMissing || !(error instanceof InputError)) throw error;
    });
    if (!bytes) continue;
    const named = MIME_TYPES[/(?:^data:image\/|\.)(webp|avif|ktx2)\b/i.exec(uri)?.[1].toLowerCase() ?? ''];
    json.bufferViews ??= [];
    image.bufferView = json.bufferViews.push({ buffer: 0, byteLength: bytes.length }) - 1;
    image.mimeType = ImageUtils.getMimeType(bytes as Uint8Array<ArrayBuffer>) ?? image.mimeType ?? named;
    image.uri = undefined;
    views.push(bytes);
  }
  return () => new GltfFile(structuredClone(json), views);
}

function attributesOf(holder: {
  listSemantics(): string[];
  getAttribute(name: string): Accessor | null;
}): Record<string, Attribute> {
  const entries = holder.listSemantics().map((name) => {
    const accessor = holder.getAttribute(name) as Accessor;
    const values = accessor.getArray() as Values;
    return [name, { values, size: accessor.getElementSize(), normalized: accessor.getNormalized() }];
  });
  return Object.fromEntries(entries);
}

/** Each copy has its own place in the map, so each becomes a node. Gives those nodes. */
function separateCopies(file: GltfFile, document: Document, index: number): GLTF.INode[] {
  const { nodes = [], animations = [] } = file.json;
  const node = nodes[index];
  const batch = document.getRoot().listNodes()[index].getExtension<InstancedMesh>(INSTANCING);
  const count = batch?.listAttributes()[0]?.getCount();
  if (!batch || !count || node.skin !== undefined) return [node];
  const part = (name: string, size: number, copy: number): number[] | undefined => {
    const accessor = batch.getAttribute(name);
    return accessor ? Array.from(floatsOf(accessor).subarray(size * copy, size * (copy + 1))) : undefined;
  };
  const children = Array.from({ length: count }, (_, copy) => {
    const turn = part('ROTATION', 4, copy);
    const rotation = turn?.map((value) => value / Math.hypot(...turn));
    const place = { translation: part('TRANSLATION', 3, copy), rotation, scale: part('SCALE', 3, copy) };
    return file.add('nodes', {
      name: node.name && `${node.name} ${copy}`,
      mesh: node.mesh,
      weights: node.weights,
      ...place,
    });
  });
  const { [INSTANCING]: _, ...extensions } = node.extensions ?? {};
  Object.assign(node, { mesh: undefined, weights: undefined, children: [...(node.children ?? []), ...children] });
  node.extensions = Object.keys(extensions).length > 0 ? extensions : undefined;
  for (const animation of animations) {
    animation.channels = animation.channels.flatMap((channel) =>
      channel.target.node === index && channel.target.path === 'weights'
        ? children.map((child) => ({ ...channel, target: { ...channel.target, node: child } }))
        : channel,
    );
  }
  return children.map((child) => nodes[child]);
}

function hostOf(file: GltfFile, document: Document, surface: Surface, model: Model, gltfScene?: string | number): Host {
  const { meshes = [], nodes = [], materials = [] } = file.json;
  const { nodeOfId, firstIds } = model.roster(gltfScene);
  const sweep = sweeperOf(file.json);
  const sources = document.getRoot().listMeshes();
  const copies = new Map<number, GLTF.INode[]>();
  const ownMeshes = new Map<GLTF.INode, Newcomer<GLTF.IMesh>>();
  const berths = surface.mapped.map((piece): Berth => {
    const { instance, primitive, slot } = piece;
    const index = nodeOfId[instance.id];
    copies.set(index, copies.get(index) ?? separateCopies(file, document, index));
    const node = copies.get(index)?.[instance.id - (firstIds.get(index) ?? 0)] as GLTF.INode;
    const home = node.mesh as number;
    const own = ownMeshes.get(node) ?? { item: structuredClone(meshes[home]), home };
    ownMeshes.set(node, own);
    // The reader leaves out primitives that show nothing.
    const at = Number(model.asset.nodes[index].mesh?.primitives[slot].place?.split('/').at(-1));
    const source = sources[home].listPrimitives()[at];
    const vertices = (): Vertices => ({
      attributes: attributesOf(source),
      targets: source.listTargets().map(attributesOf),
    });
    const isOwn = surface.undressed.materials[primitive.material] === model.asset.materials[primitive.material];
    const material = isOwn && primitive.material < materials.length ? primitive.material : undefined;
    return { json: own.item.primitives[at], primitive, piece, vertices, material };
  });
  seat(meshes, nodes, 'mesh', ownMeshes);
  return { file, berths, sweep };
}

/** Gives what makes a host, once for each bake. */
export async function openOriginal(
  files: SceneFiles,
  options: ReadOptions,
): Promise<(surface: Surface, cast: Cast, gltfScene?: string | number) => Host> {
  // The reader has said all that there is to say.
  const document = await readDocument(await files.read(), files.name, files.readUri, { ...options, warn() {} });
  const open = await readWhole(files, options);
  return (surface, { main }, gltfScene) => hostOf(open(), document, surface, main as Model, gltfScene);
}
