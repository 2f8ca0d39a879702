// Builds one level of the light tree, top down. A cluster is cut at the mean of whichever coordinate of its lights'
// positions and normals varies most, weighted by power.
import {
  LIGHT_NODE_ROWS,
  LIGHT_TREE_DEPTH,
  LINK_KIND_BITS,
  LINK_NODE_ROW,
  LINK_NOTHING,
  LINK_ORIENTED_NODE_ROW,
  ORIENTED_LIGHT_NODE_ROWS,
} from '../../kernels/generated/layouts.ts';
import { dot } from '../../scene/matrix.ts';
import type { LightArena } from '../arena.ts';
import { type Cluster, type GlowList, spreadOf } from './clusters.ts';

/** The variance of normals counts as this many times the variance of the positions in the node. */
const NORMAL_WEIGHT = 2;
/** A node whose children's axes are all shorter is stored and weighed without them. */
const LEAST_AXIS_SQUARED = 0.04;
/** Parallel lights need not lie in one plane, so a cluster never seems quite dark from the side. */
const LEAST_CLUSTER_SPREAD = 0.02;

export interface LightTree {
  rootLink: number;
  /** All its lights. */
  whole: Cluster;
  /** For each glow, the way to it from the root. */
  trails: Uint32Array;
}

export function linkTo(kind: number, value: number): number {
  return ((value << LINK_KIND_BITS) | kind) >>> 0;
}

function size(cluster: Cluster): number {
  return cluster.end - cluster.start;
}

/** Up to four children. With `even`, they get equal counts, which bounds the depth. */
function divide(glows: GlowList, parent: Cluster, even: boolean): Cluster[] {
  const children = [parent];
  if (size(parent) <= 4) {
    children.length = 0;
    for (let place = parent.start; place < parent.end; place++) children.push(glows.cluster(place, place + 1));
    return children;
  }
  const normalScale = NORMAL_WEIGHT * (parent.variances[0] + parent.variances[1] + parent.variances[2]) + 1e-30;
  while (children.length < 4) {
    let [worst, worstKey, most] = [0, 0, -1];
    for (let index = 0; index < children.length; index++) {
      const child = children[index];
      for (let key = 0; key < 6 && size(child) > 1; key++) {
        const variance = child.variances[key] * (key < 3 ? 1 : normalScale);
        const urgency = even ? size(child) : child.power * Math.sqrt(variance + 1e-60);
        if (urgency <= most) continue;
        worst = index;
        worstKey = key;
        most = urgency;
      }
    }
    const { start, end } = children[worst];
    let middle = glows.partition(children[worst], worstKey);
    if (even || middle === start || middle === end) middle = (start + end) >>> 1;
    children.splice(worst, 1, glows.cluster(start, middle), glows.cluster(middle, end));
  }
  return children;
}

/** Fills one lane of a node's rows; `at` is its word in the first. */
function writeChild(floats: Float32Array, at: number, child: Cluster, oriented: boolean): void {
  for (let axis = 0; axis < 3; axis++) {
    const centre = Math.fround(child.centre[axis]);
    floats[at + 4 * axis] = centre;
    floats[at + 4 * (3 + axis)] = Math.max(child.max[axis] - centre, centre - child.min[axis]);
    if (oriented) floats[at + 4 * (8 + axis)] = child.axis[axis];
  }
  floats[at + 4 * 6] = oriented ? child.power : child.power / 2;
  if (!oriented) return;
  const axisSquared = dot(child.axis, child.axis);
  floats[at + 4 * 11] = Math.max(spreadOf(axisSquared), size(child) > 1 ? LEAST_CLUSTER_SPREAD : 0);
  floats[at + 4 * 12] = child.oneSided;
  floats[at + 4 * 13] = child.coneRadians < 3 ? Math.sqrt(axisSquared) * Math.cos(child.coneRadians) - 1e-5 : -2;
}

/** `glows` is not empty. The root is a node even if there is only one. */
export function buildTree(arena: LightArena, glows: GlowList): LightTree {
  const trails = new Uint32Array(glows.count);

  function buildNode(cluster: Cluster, depth: number, trail: number): number {
    const children = divide(glows, cluster, size(cluster) > 4 ** (LIGHT_TREE_DEPTH - depth - 1));
    const oriented = children.some((child) => dot(child.axis, child.axis) > LEAST_AXIS_SQUARED);
    const row = arena.allocate(oriented ? ORIENTED_LIGHT_NODE_ROWS : LIGHT_NODE_ROWS);
    for (let lane = 0; lane < 4; lane++) {
      const child = children[lane];
      let link = LINK_NOTHING;
      if (child) {
        writeChild(arena.floats, 4 * row + lane, child, oriented);
        const childTrail = trail | (lane << (2 * depth));
        if (size(child) > 1) {
          link = buildNode(child, depth + 1, childTrail);
        } else {
          link = glows.links[glows.order[child.start]];
          trails[glows.order[child.start]] = childTrail;
        }
      }
      arena.words[4 * (row + 7) + lane] = link;
    }
    return linkTo(oriented ? LINK_ORIENTED_NODE_ROW : LINK_NODE_ROW, row);
  }

  const whole = glows.cluster(0, glows.count);
  return { rootLink: buildNode(whole, 0, 0), whole, trails };
}
