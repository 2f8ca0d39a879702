// Makes a material of a network of MaterialX's nodes, whichever kind of file held it.
import { InputError } from '../../platform/errors.ts';
import * as g from '../../scene/graph/build.ts';
import type { GraphNode } from '../../scene/graph/graph.ts';
import { checkProgramSize } from '../../scene/graph/program.ts';
import type { Material } from '../../scene/material.ts';
import type { ReadOptions } from '../reader.ts';
import type { Where } from '../shared/files.ts';
import { quoted } from '../shared/numbers.ts';
import { colorSpaceNamed, toLinear } from './color-spaces.ts';
import { FOR_SHADINGS } from './library/closures.ts';
import { geometricProperty } from './library/geometry.ts';
import { definitionOf, readDefinitionName } from './library/index.ts';
import { parseValue } from './literals.ts';
import { type ImageSource, openPicture } from './pictures.ts';
import { materialFrom, type Shading } from './shading.ts';
import { type Port, readSignature } from './signature.ts';
import { type Call, type Content, LANES, type Make, ROWS, type Value } from './values.ts';

export const MOST_NODES = 4096;

export interface NetworkInput {
  /** MaterialX's name for it. Without one, any value that has the right number of lanes will do. */
  type?: string;
  /** As MaterialX writes it, or as numbers. A file is named by its path from the scene's folder. */
  value?: string | number | boolean | ArrayLike<number>;
  /** In place of a value. */
  node?: NetworkNode;
  /** Of that node, if it has several. */
  output?: string;
  /** In place of a value: a property of the surface, such as `UV0`. */
  geometry?: string;
  /** Of a colour, or of an image of colours. Default: linear Rec. 709. */
  colorSpace?: string;
  /** Takes the value's unit to metres or degrees. */
  unitScale?: number;
  /** For a file that is named in another place than the network's others. */
  images?: ImageSource;
  where?: () => Where;
}

export interface NetworkNode {
  name: string;
  /** Such as `mix`; or the name of its definition, such as `ND_mix_color3`, which tells its type too. */
  category: string;
  /** Of its output. */
  type?: string;
  inputs: Record<string, NetworkInput>;
  /** For messages. */
  where(): Where;
}

/** These can give a value of any type. */
const PASSING = /^(constant|dot|geompropvalueuniform|UsdPrimvarReader)$/;
const isTypeVariable = (type: string): boolean => type === 'T' || type === 'S';
const isGraph = (content: unknown): content is GraphNode =>
  typeof content === 'object' && content !== null && 'op' in content;

function typesFor({ types }: Port, outputType: string): string[] {
  return types.flatMap((type) => (type === 'T' ? [outputType] : type === 'S' ? [outputType, 'float'] : [type]));
}

/** Without a stated type, a colour may stand for a vector, and a longer one for a shorter. */
function fits(type: string, wanted: string, isStated: boolean): boolean {
  const [lanes, wantedLanes] = [LANES[type] ?? 0, LANES[wanted] ?? 0];
  const isNumber = lanes === 1 && wantedLanes === 1 && type !== 'float';
  return (
    type === wanted ||
    isNumber ||
    (!isStated && wantedLanes > 0 && (wantedLanes === 1 ? lanes === 1 : lanes >= wantedLanes))
  );
}

class Evaluator {
  readonly #images: ImageSource;
  readonly #options: ReadOptions;
  /** Undefined while it is being made. */
  readonly #made = new Map<NetworkNode, Map<string, Value> | undefined>();
  readonly #told = new Set<string>();
  #calls = 0;

  constructor(images: ImageSource, options: ReadOptions) {
    this.#images = images;
    this.#options = options;
  }

  fail(node: NetworkNode, problem: string, remedy = 'Mend the graph', input?: NetworkInput): never {
    throw new InputError({
      ...(input?.where ?? node.where)(),
      problem: `node ${quoted(node.name)}: ${problem}`,
      remedy,
    });
  }

  warn(node: NetworkNode, problem: string): void {
    const { file, place } = node.where();
    const message = `${[file, place, `node ${quoted(node.name)}`, problem].filter(Boolean).join(': ')}.`;
    if (!this.#told.has(message)) this.#options.warn(message);
    this.#told.add(message);
  }

  async outputOf(node: NetworkNode, output?: string): Promise<Value> {
    if (!this.#made.has(node)) {
      if (this.#made.size >= MOST_NODES)
        this.fail(node, `the graph has more than ${MOST_NODES} nodes`, 'Bake a part of it to an image');
      this.#made.set(node, undefined);
      // Going on in a later turn keeps a long chain of nodes off the stack.
      await undefined;
      this.#made.set(node, await this.#make(node));
    }
    const outputs = this.#made.get(node) ?? this.fail(node, 'it depends on its own output', 'Break the cycle');
    const value = outputs.size === 1 ? [...outputs.values()][0] : outputs.get(output ?? '');
    return (
      value ??
      this.fail(node, `it has no output ${quoted(output ?? '')}`, `Use one of ${[...outputs.keys()].join(', ')}`)
    );
  }

  async #make(node: NetworkNode): Promise<Map<string, Value>> {
    const named = node.category.startsWith('ND_') ? readDefinitionName(node.category) : undefined;
    const [category, stated] = [named?.category ?? node.category, node.type ?? named?.type];
    const [text, make] =
      definitionOf(category, stated) ??
      this.fail(
        node,
        `there is no kind of node called ${quoted(node.category)}`,
        'Check its spelling, or define it with a nodedef and a nodegraph',
      );
    const { inputs: ports, outputs } = readSignature(text);
    const { types } = outputs.get('out') ?? { types: ['multioutput'] };
    const type = stated && (isTypeVariable(types[0]) || types.includes(stated)) ? stated : types[0];
    const isKnown =
      type in LANES ||
      type in ROWS ||
      (/^(BSDF|surfaceshader)$/.test(type) && category in FOR_SHADINGS) ||
      PASSING.test(category);
    if ((!named && stated && stated !== type) || (isTypeVariable(types[0]) && !isKnown)) {
      this.fail(node, `${category} gives no ${stated ?? 'stated type'}`, 'Correct its type');
    }
    for (const [name, input] of Object.entries(node.inputs)) {
      if (!ports.has(name) && (input.node || input.value !== undefined))
        this.warn(node, `${category} has no input ${quoted(name)}, so it is ignored`);
    }
    const holdsColors = type.startsWith('color') || /^(UsdUVTexture|gltf_colorimage|constant|dot)$/.test(category);
    const values = new Map<string, Value>();
    for (const [name, port] of ports)
      values.set(name, await this.#input(node, name, typesFor(port, type), port.otherwise, holdsColors));

    const result = this.#call(node, make, type, values);
    const given = typeof result === 'object' && 'outputs' in result ? result.outputs : { out: result };
    return new Map(
      [...outputs].map(([name, port]) => {
        const own = name === 'out' ? type : port.types[0];
        const content = own in LANES ? g.node(given[name as 'out'] as g.Operand) : (given[name as 'out'] as Content);
        return [name, { type: own, content }];
      }),
    );
  }

  #call(node: NetworkNode, make: Make, type: string, values: Map<string, Value>): ReturnType<Make> {
    const value = (name: string): Value => values.get(name) ?? { type: '', content: undefined };
    const call: Call = {
      type,
      lanes: LANES[type] ?? 4,
      serial: this.#calls++,
      value,
      text: (name) => (value(name).content as string | undefined) ?? '',
      fixed: (name) =>
        g.constantOf(value(name).content as GraphNode)?.[0] ??
        this.fail(node, `its ${name} cannot vary over a surface`, 'Give it a value'),
      warn: (problem) => this.warn(node, problem),
      fail: (problem, remedy) => this.fail(node, problem, remedy),
    };
    const inRow = (row: number): ReturnType<Make> => {
      const numbers = [...values].map(([name, { content }]) => [name, Array.isArray(content) ? content[row] : content]);
      return make(Object.fromEntries(numbers.filter(([, content]) => isGraph(content))), call);
    };
    // A node that knows nothing of rows is given one at a time.
    const first = inRow(0);
    return type in ROWS && isGraph(first)
      ? Array.from({ length: ROWS[type] ?? 0 }, (_, row) => inRow(row) as GraphNode)
      : first;
  }

  async #input(
    node: NetworkNode,
    name: string,
    types: string[],
    otherwise: string,
    holdsColors: boolean,
  ): Promise<Value> {
    const input = node.inputs[name] ?? {};
    const fail = (problem: string, remedy?: string): never =>
      this.fail(node, `its input ${quoted(name)} ${problem}`, remedy, input);
    const check = (type: string, wanted: string[]): void => {
      if (wanted.some((other) => fits(type, other, input.type !== undefined))) return;
      fail(`takes ${wanted.join(' or ')}, and is given ${type}`, 'Correct the type, or put a convert node between');
    };
    if (input.type) check(input.type, types);
    if (input.node) {
      const value = await this.outputOf(input.node, input.output);
      check(value.type, input.type ? [input.type] : types);
      return value;
    }
    const isGiven = input.value !== undefined && (input.value !== '' || types[0] === 'string');
    const literal = isGiven ? (input.value as NonNullable<typeof input.value>) : otherwise;
    const lanes = typeof literal === 'object' ? literal.length : 1;
    const type =
      input.type ?? types.find((other) => isGiven && (LANES[other] ?? (ROWS[other] ?? 0) ** 2) === lanes) ?? types[0];
    const property = input.geometry ?? (!isGiven && otherwise.startsWith('@') ? otherwise.slice(1) : undefined);
    if (property)
      return { type, content: geometricProperty(property) ?? fail(`names the unknown property ${quoted(property)}`) };

    const isColor = isGiven && (type === 'filename' ? holdsColors : type.startsWith('color'));
    const space = colorSpaceNamed((isColor && input.colorSpace) || 'none');
    if (!space)
      this.warn(node, `the colour space ${quoted(input.colorSpace ?? '')} is unknown, and is taken as linear Rec. 709`);
    const { unitScale = 1 } = input;
    if (type === 'filename') {
      const where = (input.where ?? node.where)();
      return {
        type,
        content: isGiven
          ? await openPicture(input.images ?? this.#images, String(literal), where, space ?? { curve: 1 }, unitScale)
          : undefined,
      };
    }
    const content = parseValue(literal, type, isGiven, fail);
    return {
      type,
      content: isGraph(content) ? g.multiply(space ? toLinear(content, space) : content, unitScale) : content,
    };
  }
}

export function valueOfNetwork(
  root: NetworkNode,
  images: ImageSource,
  options: ReadOptions,
  output?: string,
): Promise<Value> {
  return new Evaluator(images, options).outputOf(root, output);
}

/** `root` is a `surfacematerial`, a surface shader, or a colour to show. `images` may serve several materials. */
export async function materialFromNetwork(
  root: NetworkNode,
  images: ImageSource,
  options: ReadOptions,
  output?: string,
): Promise<Material> {
  const evaluator = new Evaluator(images, options);
  const { type, content } = await evaluator.outputOf(root, output);
  if (!isGraph(content) && type !== 'material' && type !== 'surfaceshader')
    evaluator.fail(root, `it gives ${type}, which is no material`);
  const shading: Shading = isGraph(content)
    ? { lobes: { baseColor: content } }
    : ((content ?? { lobes: {} }) as Shading);
  const material = await materialFrom(shading, root.name, (problem) => evaluator.warn(root, problem));
  checkProgramSize(material, root.where);
  return material;
}
