// Numbers a scene's instances once, so that no pose can shift them.
import type { AssetNode } from '../asset.ts';

export interface Roster {
  /** The scene's nodes, as rising indices. */
  nodes: number[];
  /** By node, for those that show a mesh. A node's copies have the ids that follow. */
  firstIds: Map<number, number>;
  /** By id. */
  nodeOfId: number[];
}

/** `order` has parents first. Without `roots`, the scene holds every node. */
export function rosterOf(all: AssetNode[], order: number[], roots?: number[]): Roster {
  const isInside = new Uint8Array(all.length).fill(roots ? 0 : 1);
  const isHidden = new Uint8Array(all.length);
  for (const root of roots ?? []) isInside[root] = 1;
  for (const index of order) {
    const { parent = index, hidden } = all[index];
    isInside[index] |= isInside[parent];
    isHidden[index] = Number(hidden) | isHidden[parent];
  }
  const nodes = [...all.keys()].filter((index) => isInside[index]);
  const roster: Roster = { nodes, firstIds: new Map(), nodeOfId: [] };
  const enrol = (index: number): void => {
    roster.firstIds.set(index, roster.nodeOfId.length);
    for (let copy = all[index].copies?.length ?? 1; copy > 0; copy--) roster.nodeOfId.push(index);
  };
  for (const index of nodes) if (!isHidden[index] && all[index].mesh?.primitives.length) enrol(index);
  // Hidden ones come last, and their meshes are not read unless they are shown.
  for (const index of nodes) if (isHidden[index] && all[index].mesh) enrol(index);
  return roster;
}
