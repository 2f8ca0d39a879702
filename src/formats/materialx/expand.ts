// Turns a document's elements into one network of the library's nodes, by opening its node graphs and definitions.
import { joinPaths } from '../shared/files.ts';
import { quoted } from '../shared/numbers.ts';
import { type Element, fail, inherited } from './document.ts';
import { definitionOf } from './library/index.ts';
import { MOST_NODES, type NetworkInput, type NetworkNode } from './network.ts';

/** The inside of the document, of a node graph, or of one use of a node that a graph defines. */
interface Scope {
  graph: Element;
  outer?: Scope;
  use?: { node: Element; definition: Element };
  made: Map<Element, NetworkNode | Scope>;
}

/** In metres and degrees. */
const UNITS = new Map(
  Object.entries({
    ...{ nanometer: 1e-9, micron: 1e-6, millimeter: 1e-3, centimeter: 0.01, meter: 1, kilometer: 1000 },
    ...{ inch: 0.0254, foot: 0.3048, yard: 0.9144, mile: 1609.344, degree: 1, radian: 180 / Math.PI },
  }),
);
const LONGEST_CHAIN = 512;

const all = (element: Element, category: string): Element[] =>
  element.children.filter((child) => child.category === category);
const isInput = ({ category }: Element): boolean => category === 'input' || category === 'parameter';

export class Expander {
  readonly #document: Element;
  readonly #top: Scope;
  /** Nodes whose inputs are still to be followed, so that neither a long chain nor a cycle is followed by recursion. */
  readonly #waiting: [Element, Scope, NetworkNode][] = [];
  #count = 0;

  constructor(document: Element) {
    this.#document = document;
    this.#top = { graph: document, made: new Map() };
  }

  /** `element` is a node at the top of the document, or an output there or in a node graph there. */
  expand(element: Element): NetworkInput {
    const { parent } = element;
    const scope = parent?.category === 'nodegraph' ? this.#scopeOf(parent, this.#top) : this.#top;
    const result =
      element.category === 'output' ? this.#follow(element, scope, 0) : this.#outputOf(element, scope, element, 0);
    for (const [node, own, made] of this.#waiting) {
      for (const input of node.children.filter(isInput)) made.inputs[input.name] = this.#follow(input, own, 0);
    }
    return result;
  }

  #follow(port: Element, scope: Scope, depth: number): NetworkInput {
    if (depth > LONGEST_CHAIN)
      fail(
        port,
        `${quoted(port.name)} depends on itself, or passes through more than ${LONGEST_CHAIN} graphs`,
        'Break the cycle',
      );
    const { type, channels } = port.attributes;
    const source = this.#sourceOf(port, scope, depth + 1);
    const { where } = port;
    if (channels) {
      const inputs = { in: source, channels: { value: channels } };
      return { type, where, node: { name: port.name, category: 'swizzle', type, inputs, where } };
    }
    if (type && source.type && source.type !== type) {
      fail(
        port,
        `${quoted(port.name)} takes ${type}, and is given ${source.type}`,
        'Correct the type, or put a convert node between',
      );
    }
    return { ...source, type: type ?? source.type, where: source.node ? where : source.where };
  }

  #sourceOf(port: Element, scope: Scope, depth: number): NetworkInput {
    const { interfacename, nodename, nodegraph, output } = port.attributes;
    const find = (within: Element, name: string, what: string): Element =>
      within.named.get(name) ?? fail(port, `there is no ${what} ${quoted(name)}`, 'Check its spelling');
    if (interfacename) {
      const { use, outer = scope } = scope;
      const given = use?.node.named.get(interfacename);
      const otherwise =
        (use && this.#portOf(use.definition, interfacename)) ?? find(scope.graph, interfacename, 'input');
      const isSet = given && ['value', 'nodename', 'nodegraph', 'interfacename'].some((name) => given.attributes[name]);
      return this.#follow(isSet ? given : otherwise, outer, depth);
    }
    if (nodename) return this.#outputOf(find(scope.graph, nodename, 'node'), scope, port, depth);
    if (nodegraph) {
      const within = scope.graph.named.has(nodegraph) ? scope : this.#top;
      return this.#outputOf(find(within.graph, nodegraph, 'node graph'), within, port, depth);
    }
    return output ? this.#follow(find(scope.graph, output, 'output'), scope, depth) : this.#literal(port, scope);
  }

  /** The output that `port` asks for. */
  #outputOf(element: Element, scope: Scope, port: Element, depth: number): NetworkInput {
    const { output } = port.attributes;
    if (!scope.made.has(element)) {
      if (++this.#count > MOST_NODES)
        fail(element, `the graph has more than ${MOST_NODES} nodes`, 'Bake a part of it to an image');
      scope.made.set(
        element,
        element.category === 'nodegraph' ? this.#scopeOf(element, scope) : this.#nodeOf(element, scope),
      );
    }
    const made = scope.made.get(element) as NetworkNode | Scope;
    if (!('graph' in made)) return { node: made, output };
    const outputs = all(made.graph, 'output');
    const chosen =
      outputs.find(({ name }) => name === output) ?? (outputs.length === 1 || !output ? outputs[0] : undefined);
    return this.#follow(
      chosen ?? fail(port, `${quoted(element.name)} has no output ${quoted(output ?? 'out')}`),
      made,
      depth,
    );
  }

  #scopeOf(graph: Element, outer: Scope): Scope {
    const definition = this.#document.named.get(graph.attributes.nodedef ?? '');
    return { graph, outer, use: definition && { node: graph, definition }, made: new Map() };
  }

  #nodeOf(node: Element, scope: Scope): NetworkNode | Scope {
    const { category, name, where, attributes } = node;
    // A document may bring the standard surfaces along, as graphs of BSDFs. The library's own are closer.
    const isStandard = attributes.type === 'surfaceshader' && definitionOf(category) !== undefined;
    const definition = isStandard ? undefined : this.#definitionOf(node);
    const graph = definition && this.#graphOf(definition);
    if (definition && graph) {
      for (let around: Scope | undefined = scope; around; around = around.outer) {
        if (around.graph === graph) fail(node, `${quoted(category)} is defined by itself`, 'Break the cycle');
      }
      for (const input of node.children.filter(isInput)) {
        const wanted = this.#portOf(definition, input.name)?.attributes.type;
        if (!wanted) fail(input, `${category} has no input ${quoted(input.name)}`, 'Check its spelling');
        if (wanted !== (input.attributes.type ?? wanted))
          fail(
            input,
            `${quoted(input.name)} takes ${wanted}, and is given ${input.attributes.type}`,
            'Correct the type',
          );
      }
      return { graph, outer: scope, use: { node, definition }, made: new Map() };
    }
    if (definition && !definitionOf(category))
      fail(node, `${quoted(category)} is not defined by a node graph`, 'Nodes in OSL, MDL or GLSL cannot be run');
    const isFirstVersion = category === 'standard_surface' && attributes.version === '1.0.0';
    const inputs = isFirstVersion ? { base: { value: 0.8 }, base_color: { value: 1 } } : {};
    const made: NetworkNode = {
      name,
      category,
      type: attributes.type,
      inputs: Object.assign(Object.create(null), inputs),
      where,
    };
    this.#waiting.push([node, scope, made]);
    return made;
  }

  /** The one that fits best, of the document's own. */
  #definitionOf(node: Element): Element | undefined {
    const { nodedef, type, version } = node.attributes;
    const named = this.#document.named.get(nodedef?.replace(/.*:/, '') ?? '');
    if (named?.category === 'nodedef') return named;
    const fitting = all(this.#document, 'nodedef').filter((definition) => {
      const outputs = all(definition, 'output');
      const gives = outputs.length > 1 ? 'multioutput' : (outputs[0] ?? definition).attributes.type;
      return definition.attributes.node === node.category && (gives ?? type) === type;
    });
    const takes = (definition: Element, input: Element): boolean =>
      this.#portOf(definition, input.name)?.attributes.type === input.attributes.type;
    const merit = (definition: Element): number =>
      2 * Number(node.children.filter(isInput).every((input) => takes(definition, input))) +
      Number(version ? definition.attributes.version === version : definition.attributes.isdefaultversion === 'true');
    const [best] = fitting.sort((a, b) => merit(b) - merit(a));
    return best && (merit(best) >= 2 || !definitionOf(node.category)) ? best : undefined;
  }

  /** A definition and those that it inherits from. */
  #lineOf(definition: Element): Element[] {
    const line = new Set([definition]);
    for (const { attributes } of line)
      line.add(this.#document.named.get(attributes.inherit ?? definition.name) ?? definition);
    return [...line];
  }

  #portOf(definition: Element, name: string): Element | undefined {
    return this.#lineOf(definition).flatMap(({ named }) => named.get(name) ?? [])[0];
  }

  #graphOf(definition: Element): Element | undefined {
    const graphs = this.#lineOf(definition).flatMap(({ name }) =>
      this.#document.children
        .filter(({ attributes }) => attributes.nodedef?.replace(/.*:/, '') === name)
        .map((link) =>
          link.category === 'implementation' ? this.#document.named.get(link.attributes.nodegraph ?? '') : link,
        ),
    );
    return graphs.find((graph) => graph?.category === 'nodegraph');
  }

  #literal(port: Element, scope: Scope): NetworkInput {
    const { type, value, defaultgeomprop, unit } = port.attributes;
    const own = all(this.#document, 'unitdef').flatMap(({ named }) => named.get(unit ?? '') ?? [])[0];
    const unitScale = unit ? (UNITS.get(unit) ?? Number(own?.attributes.scale)) : 1;
    if (!Number.isFinite(unitScale))
      fail(port, `there is no unit ${quoted(unit ?? '')}`, `Use one of ${[...UNITS.keys()].join(', ')}`);
    const literal = { type, value, unitScale, colorSpace: inherited(port, 'colorspace'), where: port.where };
    if (type !== 'filename' || !value) return { ...literal, geometry: value ? undefined : defaultgeomprop };
    const filled = value.replace(/\[(\w+)\]/g, (written, name) => this.#token(name, scope) ?? written);
    return { ...literal, value: joinPaths(port.path, (inherited(port, 'fileprefix') ?? '') + filled) };
  }

  #token(name: string, { graph, use, outer }: Scope): string | undefined {
    const token = [use?.node, use?.definition, graph]
      .map((holder) => holder?.named.get(name))
      .find((found) => found?.category === 'token');
    return token?.attributes.value ?? (outer && this.#token(name, outer));
  }
}
