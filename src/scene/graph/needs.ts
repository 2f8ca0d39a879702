// What a material's graphs ask of the mesh and the texel store.
import type { Material } from '../material.ts';
import type { TextureImage } from '../texture.ts';
import { type GraphNode, inOrder } from './graph.ts';

export interface GraphNeeds {
  /** All that rays evaluate. */
  nodes: GraphNode[];
  /** These count displacement too. */
  tangents: boolean;
  /** The rest do not. */
  objectSpace: boolean;
  lastUvSet: number;
}

export function imagesOf(nodes: readonly GraphNode[]): TextureImage[] {
  return [...new Set(nodes.flatMap((node) => (node.op === 'image' ? [node.texture.image] : [])))];
}

const NONE: GraphNeeds = { nodes: [], tangents: false, objectSpace: false, lastUvSet: 0 };
const known = new WeakMap<object, GraphNeeds>();

export function graphNeeds({ graph }: Material): GraphNeeds {
  if (!graph) return NONE;
  const { displacement: _, ...shading } = graph;
  if (!known.has(graph)) {
    const nodes = inOrder(Object.values(shading));
    const isTangent = (node: GraphNode): boolean =>
      node.op === 'fromTangentSpace' || (node.op === 'geometry' && node.quantity.endsWith('tangent'));
    known.set(graph, {
      nodes,
      tangents: inOrder(Object.values(graph)).some(isTangent),
      objectSpace: nodes.some((node) => node.op === 'transform' || (node.op === 'geometry' && node.space === 'object')),
      lastUvSet: nodes.reduce((last, node) => Math.max(last, node.op === 'uv' ? node.uvSet : 0), 0),
    });
  }
  return known.get(graph) as GraphNeeds;
}
