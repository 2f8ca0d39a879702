// Cuts a map into rectangles whose radiance is nearly a plane. The grid's cells lie between texel centres,
// where the map is one bilinear piece, so there is half a row of them at each pole. A region of one cell is sampled
// exactly, which is what a sun of a few texels needs.
import { COMPENSATION_FLOOR, REGION_COUNT } from '../../kernels/generated/layouts.ts';
import type { Guide } from './environment-texels.ts';

/** The compensation threshold, over the map's mean. */
const COMPENSATION = 0.5;
/** How much a region's angular size counts against it: the cosine and the shadows vary across it. */
const SIZE_PENALTY = 0.1;
const CUTS_TRIED = 4;
/** The density nowhere falls below 1 minus this of a region's mean. */
const STEEPEST_PLANE = 0.7;

export interface Region {
  /** The corner and the size, in the map's coordinates. u may pass 1. */
  rectangle: [u: number, v: number, width: number, height: number];
  /** The relative density at the top left, top right, bottom left and bottom right. */
  corners: number[];
  /** Its compensated radiance times its solid angle; more where the radiance is uneven. */
  weight: number;
  /** No direction in it is further from its centre. */
  radiusRadians: number;
}

export interface Regions {
  /** Neighbours in the list are neighbours in the map, so that stratified picks spread over it. */
  regions: Region[];
  threshold: number;
}

/** From cell (left, top) up to cell (right, bottom), exclusive. */
interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

function compensate(level: number, threshold: number): number {
  return Math.max(level - threshold, COMPENSATION_FLOOR * level);
}

/** Fills the second row of `sums` from the first and the cells between two rows of texels. */
function sumRow(
  sums: Float64Array,
  above: Float32Array,
  below: Float32Array,
  threshold: number,
  sine: number,
  area: number,
): void {
  const width = above.length;
  const stride = 2 * (width + 1);
  const share = (sine * area) / 4;
  let first = 0;
  let second = 0;
  let upper = compensate(above[0], threshold);
  let lower = compensate(below[0], threshold);
  for (let x = 1; x <= width; x++) {
    first += upper + lower;
    second += upper * upper + lower * lower;
    upper = compensate(above[x < width ? x : 0], threshold);
    lower = compensate(below[x < width ? x : 0], threshold);
    first += upper + lower;
    second += upper * upper + lower * lower;
    sums[stride + 2 * x] = sums[2 * x] + first * share;
    sums[stride + 2 * x + 1] = sums[2 * x + 1] + second * share * sine;
  }
}

/** Summed-area tables of the compensated radiance times sin(theta), and of its square. */
class CellGrid {
  private readonly guide: Guide;
  private readonly threshold: number;
  private readonly sums: Float64Array;

  constructor(guide: Guide, threshold: number) {
    this.guide = guide;
    this.threshold = threshold;
    const stride = 2 * (guide.width + 1);
    this.sums = new Float64Array(stride * (guide.height + 2));
    for (let y = 0; y <= guide.height; y++) {
      const sine = Math.sin((Math.PI * (this.v(y) + this.v(y + 1))) / 2);
      const area = (this.v(y + 1) - this.v(y)) / guide.width;
      sumRow(this.sums.subarray(y * stride), this.levelsAbove(y), this.levelsAbove(y + 1), threshold, sine, area);
    }
  }

  /** The texels along the top of a row of cells. */
  private levelsAbove(y: number): Float32Array {
    const { width, height, levels } = this.guide;
    const start = Math.max(0, Math.min(y, height) - 1) * width;
    return levels.subarray(start, start + width);
  }

  /** At the top left corner of a cell. */
  private level(x: number, y: number): number {
    return compensate(this.levelsAbove(y)[x % this.guide.width], this.threshold);
  }

  private v(y: number): number {
    return Math.min(1, Math.max(0, (y - 0.5) / this.guide.height));
  }

  private integral({ left, top, right, bottom }: Box, power: 1 | 2): number {
    const stride = 2 * (this.guide.width + 1);
    const upper = top * stride + power - 1;
    const lower = bottom * stride + power - 1;
    const { sums } = this;
    return Math.max(
      0,
      sums[lower + 2 * right] - sums[lower + 2 * left] - (sums[upper + 2 * right] - sums[upper + 2 * left]),
    );
  }

  private radiusRadians({ left, top, right, bottom }: Box): number {
    const widest = Math.sin(Math.PI * Math.min(Math.max(0.5, this.v(top)), this.v(bottom)));
    const across = (widest * (right - left)) / this.guide.width;
    const down = (this.v(bottom) - this.v(top)) / 2;
    return Math.PI * Math.sqrt(across * across + down * down);
  }

  private area({ left, top, right, bottom }: Box): number {
    return ((right - left) * (this.v(bottom) - this.v(top))) / this.guide.width;
  }

  /** The best weight for uniform sampling of a box: its area times its root mean square. */
  private weight(box: Box): number {
    return Math.max(Math.sqrt(this.area(box) * this.integral(box, 2)), this.integral(box, 1));
  }

  /** How much brighter the rest of a box is than its first half, over its mean. */
  private slope(box: Box, half: Box): number {
    const [total, first] = [this.integral(box, 1), this.integral(half, 1)];
    const share = this.area(half) / this.area(box);
    return total > 0 && share > 0 ? (1 - first / total) / (1 - share) - first / total / share : 0;
  }

  /** A plane through the radiance of a box. The weight counts only the unevenness that the plane leaves. */
  private fitPlane(box: Box): Pick<Region, 'corners' | 'weight'> {
    let across = this.slope(box, { ...box, right: (box.left + box.right) >> 1 });
    let down = this.slope(box, { ...box, bottom: (box.top + box.bottom) >> 1 });
    const limit = Math.min(1, STEEPEST_PLANE / (Math.abs(across) + Math.abs(down)));
    across *= limit;
    down *= limit;
    const total = this.integral(box, 1);
    const explained = (total * total * (across * across + down * down)) / 3;
    return {
      corners: [1 - across - down, 1 + across - down, 1 - across + down, 1 + across + down],
      weight: Math.sqrt(Math.max(total * total, this.weight(box) ** 2 - explained)),
    };
  }

  private fitCell(box: Box): Pick<Region, 'corners' | 'weight'> {
    const { left, top, right, bottom } = box;
    const levels = [this.level(left, top), this.level(right, top), this.level(left, bottom), this.level(right, bottom)];
    const mean = (levels[0] + levels[1] + levels[2] + levels[3]) / 4;
    return {
      corners: levels.map((level) => (mean > 0 ? 0.001 + (0.999 * level) / mean : 1)),
      weight: this.integral(box, 1),
    };
  }

  /** The sum of this over all regions is the root of the estimator's second moment. */
  cost(box: Box): number {
    return this.weight(box) * (1 + SIZE_PENALTY * this.radiusRadians(box) ** 2);
  }

  /** The most that cutting a box further could save. */
  excess(box: Box): number {
    return isCell(box) ? -1 : this.cost(box) - this.integral(box, 1);
  }

  region(box: Box): Region {
    const { left, top, right, bottom } = box;
    const { width } = this.guide;
    const { corners, weight } = isCell(box) ? this.fitCell(box) : this.fitPlane(box);
    return {
      rectangle: [(left + 0.5) / width, this.v(top), (right - left) / width, this.v(bottom) - this.v(top)],
      corners,
      weight: 2 * Math.PI ** 2 * weight,
      radiusRadians: this.radiusRadians(box),
    };
  }
}

function isCell(box: Box): boolean {
  return box.right - box.left === 1 && box.bottom - box.top === 1;
}

function bestCut(grid: CellGrid, box: Box): Box[] {
  const { left, top, right, bottom } = box;
  let best: Box[] = [];
  let least = Infinity;
  const consider = (first: Box, second: Box): void => {
    const cost = grid.cost(first) + grid.cost(second);
    if (cost < least) [least, best] = [cost, [first, second]];
  };
  for (let step = 1; step < CUTS_TRIED; step++) {
    const x = left + Math.round(((right - left) * step) / CUTS_TRIED);
    const y = top + Math.round(((bottom - top) * step) / CUTS_TRIED);
    if (x > left && x < right) consider({ left, top, right: x, bottom }, { left: x, top, right, bottom });
    if (y > top && y < bottom) consider({ left, top, right, bottom: y }, { left, top: y, right, bottom });
  }
  return best;
}

export function cutIntoRegions(guide: Guide, meanLevel: number): Regions {
  const threshold = COMPENSATION * meanLevel;
  const grid = new CellGrid(guide, threshold);
  const boxes = [{ left: 0, top: 0, right: guide.width, bottom: guide.height + 1 }];
  const excesses = [1];
  while (boxes.length < REGION_COUNT) {
    const most = Math.max(...excesses);
    if (most <= 0) break;
    const worst = excesses.indexOf(most);
    const halves = bestCut(grid, boxes[worst]);
    boxes.splice(worst, 1, ...halves);
    excesses.splice(worst, 1, ...halves.map((half) => grid.excess(half)));
  }
  return { regions: boxes.map((box) => grid.region(box)), threshold };
}
