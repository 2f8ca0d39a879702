// Materials that are shader graphs: MaterialX's networks and documents, and a preview surface's displacement.
import { InputError } from '../../../platform/errors.ts';
import type { GraphNode } from '../../../scene/graph/graph.ts';
import { withInputs } from '../../../scene/graph/inputs.ts';
import type { Material } from '../../../scene/material.ts';
import { materialFromNetwork, type NetworkInput, type NetworkNode, valueOfNetwork } from '../../materialx/network.ts';
import type { ImageSource } from '../../materialx/pictures.ts';
import { readMaterialX } from '../../materialx/read.ts';
import { isNumbers } from '../compose/attribute.ts';
import type { FoundLayer } from '../compose/layer-stacks.ts';
import type { Prim } from '../compose/prim.ts';
import { MATERIALX_NAME } from '../layer/materialx.ts';
import { shaderId, upstreamOf } from './network.ts';
import { REST, type Reading, whereIs } from './reading.ts';

const PRIMVAR_TYPES = ['float', 'vector2', 'vector3', 'vector4'];

class Translator {
  readonly #reading: Reading;
  readonly #nodes = new Map<Prim, NetworkNode>();

  constructor(reading: Reading) {
    this.#reading = reading;
  }

  imagesOf(layer: FoundLayer, prim: Prim): ImageSource {
    const { stacks } = this.#reading;
    return { open: ([asset]) => stacks.image(asset, layer, prim.path), exists: (asset) => stacks.exists(asset, layer) };
  }

  /** What a property is connected to, with all that lies upstream of it. */
  follow(prim: Prim, property: string): NetworkInput {
    const start = this.#inputOf(prim, property);
    // The map grows as it is gone through, so a long chain takes no recursion.
    for (const [shader, node] of this.#nodes) {
      for (const name of shader.propertyNames('inputs:'))
        node.inputs[name.slice('inputs:'.length)] = this.#inputOf(shader, name);
      const { file, sourceColorSpace } = node.inputs;
      if (file && sourceColorSpace && sourceColorSpace.value !== 'auto')
        file.colorSpace = String(sourceColorSpace.value);
      delete node.inputs.sourceColorSpace;
    }
    return start;
  }

  #inputOf(prim: Prim, property: string): NetworkInput {
    const { shader, output, attribute } = upstreamOf(this.#reading.root, prim, property);
    if (shader) return { node: this.#nodeOf(shader), output };
    if (attribute?.varies) this.#reading.note(prim, 'materials are not animated, and keep their first look');
    const [value, colorSpace] = [attribute?.at(REST), attribute?.spec.metadata?.get('colorSpace')];
    return {
      value: isNumbers(value) || typeof value !== 'object' ? value : undefined,
      colorSpace: typeof colorSpace === 'string' ? colorSpace : undefined,
      images: attribute && this.imagesOf(attribute.layer, prim),
    };
  }

  #nodeOf(shader: Prim): NetworkNode {
    const id = shader.at(REST).text('info:id') ?? '';
    const lanes = /^UsdPrimvarReader_float(\d?)$/.exec(id)?.[1];
    const node = this.#nodes.get(shader) ?? {
      name: shader.name,
      category: id.startsWith('ND_') ? id : shaderId(shader),
      type: lanes === undefined ? undefined : PRIMVAR_TYPES[Number(lanes || 1) - 1],
      inputs: Object.create(null),
      where: () => whereIs(shader),
    };
    this.#nodes.set(shader, node);
    return node;
  }
}

/** Undefined, with a warning, if one of its nodes cannot be run. */
export async function materialXOf(material: Prim, reading: Reading): Promise<Material | undefined> {
  const { options } = reading.stacks;
  const named = material.attribute(MATERIALX_NAME);
  if (named) {
    if (material.propertyNames('inputs:').length > 0)
      reading.note(material, "inputs that override a MaterialX document's are ignored");
    return readMaterialX(named.layer.folder.files, options, named.layer.path, String(named.at(REST)));
  }
  const translator = new Translator(reading);
  const surface = translator.follow(material, 'outputs:mtlx:surface');
  const lift = translator.follow(material, 'outputs:mtlx:displacement');
  const inputs = {
    surfaceshader: surface.node ? surface : translator.follow(material, 'outputs:surface'),
    // A preview surface brings its own.
    displacementshader: lift.node?.category.includes('UsdPreviewSurface') ? {} : lift,
  };
  const root = { name: material.name, category: 'surfacematerial', inputs, where: () => whereIs(material) };
  try {
    return await materialFromNetwork(root, translator.imagesOf(material.opinions[0].layer, material), options);
  } catch (error) {
    if (!(error instanceof InputError && error.fault.problem.startsWith('node '))) throw error;
    reading.note(material, `its MaterialX network is left out (${error.fault.problem})`);
    return undefined;
  }
}

/** `surface` is the UsdPreviewSurface that `material` was made from. */
export async function withDisplacement(material: Material, surface: Prim, reading: Reading): Promise<Material> {
  const translator = new Translator(reading);
  const inputs = { displacement: translator.follow(surface, 'inputs:displacement') };
  const root = { name: surface.name, category: 'displacement', inputs, where: () => whereIs(surface) };
  const { content } = await valueOfNetwork(
    root,
    translator.imagesOf(surface.opinions[0].layer, surface),
    reading.stacks.options,
  );
  return withInputs(material, { displacement: content as GraphNode });
}
