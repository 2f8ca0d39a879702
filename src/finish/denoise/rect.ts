/** Pixels from `left` and `top` up to, but not including, `right` and `bottom`. */
export interface Rect {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export interface Size {
  width: number;
  height: number;
}

export const rectOf = ({ width, height }: Size): Rect => ({ left: 0, top: 0, right: width, bottom: height });
export const widthOf = (rect: Rect): number => rect.right - rect.left;
export const heightOf = (rect: Rect): number => rect.bottom - rect.top;
export const areaOf = (rect: Rect): number => widthOf(rect) * heightOf(rect);
/** As the kernels take a rectangle. */
export const wordsOf = (rect?: Rect): number[] => (rect ? [rect.left, rect.top, widthOf(rect), heightOf(rect)] : []);

export function grown({ left, top, right, bottom }: Rect, margin: number): Rect {
  return { left: left - margin, top: top - margin, right: right + margin, bottom: bottom + margin };
}

/** Rounds outwards. */
export function scaled({ left, top, right, bottom }: Rect, factor: number): Rect {
  return {
    left: Math.floor(left * factor),
    top: Math.floor(top * factor),
    right: Math.ceil(right * factor),
    bottom: Math.ceil(bottom * factor),
  };
}

export function union(a: Rect, b: Rect): Rect {
  return {
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  };
}

export function intersection(a: Rect, b: Rect): Rect {
  return {
    left: Math.max(a.left, b.left),
    top: Math.max(a.top, b.top),
    right: Math.min(a.right, b.right),
    bottom: Math.min(a.bottom, b.bottom),
  };
}

/** The fewest equal parts, to the pixel, whose sides are at most `side`. */
export function split(rect: Rect, side: number): Rect[] {
  const cuts = (start: number, length: number): [number, number][] => {
    const count = Math.ceil(length / side);
    const cut = (index: number): number => start + Math.floor((index * length) / count);
    return Array.from({ length: count }, (_, index) => [cut(index), cut(index + 1)]);
  };
  const columns = cuts(rect.left, widthOf(rect));
  return cuts(rect.top, heightOf(rect)).flatMap(([top, bottom]) =>
    columns.map(([left, right]) => ({ left, top, right, bottom })),
  );
}
