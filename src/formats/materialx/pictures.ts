// Opens the image files of a graph.
import * as g from '../../scene/graph/build.ts';
import type { Where } from '../shared/files.ts';
import { textureOf } from '../shared/float-image.ts';
import type { Images } from '../shared/images.ts';
import { type ColorSpace, toLinear } from './color-spaces.ts';
import { flipV } from './library/geometry.ts';
import type { Picture } from './values.ts';

export type ImageSource = Pick<Images, 'open' | 'exists'>;

const FIRST_UDIM = 1001;
const UDIM_COLUMNS = 10;
const UDIM_ROWS = 10;

async function openOne(
  images: ImageSource,
  path: string,
  where: Where,
  space: ColorSpace,
): Promise<Picture | undefined> {
  const opened = await images.open([path], where);
  if (!opened) return undefined;
  const { image, scale, offset } = textureOf(opened);
  // The sampler decodes sRGB before it filters.
  const isDecoded = space.curve === 'srgb' && image === opened;
  return (uv, { wrapU, wrapV, isNearest, isWanted }) => {
    const texture = {
      image,
      wrapU,
      wrapV,
      filter: isNearest ? 'nearest' : 'linear',
      encoding: isDecoded ? 'srgb' : 'linear',
    } as const;
    const stored = g.add(g.multiply(g.image(texture, flipV(uv), isWanted), scale), offset);
    return toLinear(stored, isDecoded ? { ...space, curve: 1 } : space);
  };
}

/** One image for each square of UVs that has a file. */
async function openTiles(
  images: ImageSource,
  path: string,
  where: Where,
  space: ColorSpace,
): Promise<Picture | undefined> {
  const tiles: { corner: number[]; picture: Picture }[] = [];
  const pathOf = (u: number, v: number): string =>
    path.replace('<UDIM>', String(FIRST_UDIM + UDIM_COLUMNS * v + u)).replace('<UVTILE>', `u${u + 1}_v${v + 1}`);
  for (let v = 0; v < UDIM_ROWS && (v === 0 || tiles.at(-1)?.corner[1] === v - 1); v++) {
    for (let u = 0; u < UDIM_COLUMNS; u++) {
      const picture = (await images.exists(pathOf(u, v))) && (await openOne(images, pathOf(u, v), where, space));
      if (picture) tiles.push({ corner: [u, v], picture });
    }
  }
  if (tiles.length === 0) return openOne(images, pathOf(0, 0), where, space);
  return (uv, use) => {
    const parts = tiles.map(({ corner, picture }) => {
      const isWanted = g.multiply(g.equal(g.dot(g.equal(g.floor(uv), corner), 1, 2), 2), use.isWanted);
      return g.multiply(
        picture(g.subtract(uv, corner), { ...use, wrapU: 'clamp', wrapV: 'clamp', isWanted }),
        isWanted,
      );
    });
    return g.add(...parts);
  };
}

/** Undefined if the file is missing, and that is allowed. */
export async function openPicture(
  images: ImageSource,
  path: string,
  where: Where,
  space: ColorSpace,
  unitScale: number,
): Promise<Picture | undefined> {
  const picture = await (/<UDIM>|<UVTILE>/.test(path) ? openTiles : openOne)(images, path, where, space);
  return picture && ((uv, use) => g.multiply(picture(uv, use), unitScale));
}
