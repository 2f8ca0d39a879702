// Slopes of a graph, by evaluating it again a small step away.
import * as g from './build.ts';
import { type GraphNode, rewrite } from './graph.ts';

/** In UVs: within a texel of most images, and far above the rounding of a float. */
const STEP = 1 / 4096;

/** How the value changes with the mesh's u (axis 0) or its v, which runs downward. */
export function slopeAlong(value: GraphNode, axis: 0 | 1): GraphNode {
  const [moved] = rewrite([value], (node) => {
    if (node.op === 'uv') return g.add(node, axis === 0 ? [STEP, 0] : [0, STEP]);
    if (node.op !== 'geometry' || node.quantity !== 'position') return node;
    return g.add(node, g.multiply(g.geometry(axis === 0 ? 'alongU' : 'alongV', node.space), STEP));
  });
  return moved === value ? g.node(0) : g.divide(g.subtract(moved, value), STEP);
}

/** The normal in the world of a surface that is raised by `height` along its normal (Blinn, 1978). */
export function bumpedNormal(height: GraphNode): GraphNode {
  const normal = g.geometry('normal');
  const [u, v] = [g.geometry('alongU'), g.geometry('alongV')];
  const tilt = g.add(
    g.multiply(g.cross(v, normal), slopeAlong(height, 0)),
    g.multiply(g.cross(normal, u), slopeAlong(height, 1)),
  );
  return g.normalize(g.subtract(normal, g.divide(tilt, g.dot(g.cross(u, v), normal))));
}
