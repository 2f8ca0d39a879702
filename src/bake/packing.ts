// Packs charts' boxes into an atlas, in columns.
import type { Size } from '../scene/projection.ts';

export interface Box extends Size {
  x: number;
  y: number;
}

const SEARCH_STEPS = 12;

/** The texels from the centre of a chart's first to that of its last. However thin, it has two. */
export const spanOf = (length: number, scale: number): number => Math.max(1, Math.round(length * scale));

/** `charts` are no higher than wide, the widest first. Gives each one's place, margins included, if all fit. */
export function packBoxes(charts: Size[], scale: number, atlas: Size, margin: number): Box[] | undefined {
  const sideOf = (length: number): number => spanOf(length, scale) + 1 + 2 * margin;
  // Gaps that are too narrow for now wait, by their width, until the charts have become as narrow.
  const waiting: Box[][] = [];
  const gaps: Box[] = [{ x: 0, y: 0, ...atlas }];
  let reached = atlas.width;
  const offer = (gap: Box): void => {
    if (gap.height < sideOf(0)) return;
    if (gap.width >= reached) gaps.push(gap);
    else if (waiting[gap.width]) waiting[gap.width].push(gap);
    else waiting[gap.width] = [gap];
  };
  const boxes: Box[] = [];
  for (const chart of charts) {
    const [width, height] = [sideOf(chart.width), sideOf(chart.height)];
    while (reached > width) for (const gap of waiting[--reached] ?? []) gaps.push(gap);
    // The latest gaps are the narrowest.
    const at = gaps.findLastIndex((gap) => gap.width >= width && gap.height >= height);
    if (at < 0) return undefined;
    const [{ x, y, ...gap }] = gaps.splice(at, 1);
    boxes.push({ x, y, width, height });
    offer({ x: x + width, y, width: gap.width - width, height: gap.height });
    offer({ x, y: y + height, width, height: gap.height - height });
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
