// Packs charts' boxes into an atlas, by guillotine cuts.
import type { Size } from '../scene/projection.ts';

export interface Box extends Size {
  x: number;
  y: number;
}

const SEARCH_STEPS = 12;

/** The texels from the centre of a chart's first to that of its last. However thin, it has two. */
export const spanOf = (length: number, scale: number): number => Math.max(1, Math.round(length * scale));

/** `charts` are no higher than wide, the highest first. Gives each one's place, margins included, if all fit. */
export function packBoxes(charts: Size[], scale: number, atlas: Size, margin: number): Box[] | undefined {
  const sideOf = (length: number): number => spanOf(length, scale) + 1 + 2 * margin;
  // Gaps that are too small for now wait, by their shorter side, until the charts have become as low as that.
  const waiting: Box[][] = [];
  const gaps: Box[] = [{ x: 0, y: 0, ...atlas }];
  let reached = Math.min(atlas.width, atlas.height);
  const offer = (gap: Box): void => {
    const side = Math.min(gap.width, gap.height);
    if (side >= reached) gaps.push(gap);
    else if (waiting[side]) waiting[side].push(gap);
    else waiting[side] = [gap];
  };
  const boxes: Box[] = [];
  for (const chart of charts) {
    const [width, height] = [sideOf(chart.width), sideOf(chart.height)];
    while (reached > height) for (const gap of waiting[--reached] ?? []) gaps.push(gap);
    // The latest gaps are the smallest.
    const at = gaps.findLastIndex((gap) => gap.width >= width && gap.height >= height);
    if (at < 0) return undefined;
    const [{ x, y, ...gap }] = gaps.splice(at, 1);
    boxes.push({ x, y, width, height });
    const isCutAcross = gap.height - height >= gap.width - width;
    const below = { x, y: y + height, width: isCutAcross ? gap.width : width, height: gap.height - height };
    const beside = { x: x + width, y, width: gap.width - width, height: isCutAcross ? height : gap.height };
    for (const rest of isCutAcross ? [below, beside] : [beside, below]) offer(rest);
  }
  return boxes;
}

/** About the most texels to a unit of length at which every atlas holds its charts. They must fit at 0. */
export function largestScale(atlases: Size[][], atlas: Size, margin: number): number {
  const fullest = Math.max(...atlases.map((charts) => charts.reduce((sum, box) => sum + box.width * box.height, 0)));
  let [low, high] = [0, Math.sqrt((atlas.width * atlas.height) / fullest)];
  for (const { width } of atlases.flat()) high = Math.min(high, atlas.width / width);
  for (let step = 0; step < SEARCH_STEPS; step++) {
    const scale = (low + high) / 2;
    if (atlases.every((charts) => packBoxes(charts, scale, atlas, margin))) low = scale;
    else high = scale;
  }
  return low;
}
