// Renders the recipes' pictures into docs/pictures: `npm run build && npx tsx tools/doc-pictures.ts`.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import type { Label, Picture } from '../src/api/index.ts';

const SIDE_PIXELS = 360;

const { readJob, render }: typeof import('../src/api/index.ts') = await import(
  new URL('../dist/index.js', import.meta.url).href
);
const folder = mkdtempSync(join(tmpdir(), 'splitray-'));

function boxesOf({ passFiles }: Picture): Buffer {
  const { labels }: { labels: Label[] } = passFiles?.labels
    ? JSON.parse(readFileSync(passFiles.labels, 'utf8'))
    : { labels: [] };
  const rectangles = labels.flatMap(({ box }) =>
    box ? `<rect x="${box[0]}" y="${box[1]}" width="${box[2]}" height="${box[3]}"/>` : [],
  );
  return Buffer.from(
    `<svg width="${SIDE_PIXELS}" height="${SIDE_PIXELS}" fill="none" stroke="#e11" stroke-width="1.5">${rectangles.join('')}</svg>`,
  );
}

for (const name of ['colourways', 'dataset']) {
  const job = { ...(await readJob(`examples/${name}.json`)), width: SIDE_PIXELS, height: SIDE_PIXELS };
  const { pictures } = await render(job, { output: join(folder, `${name}{variant}{view}.png`) });
  const layers = pictures.flatMap((picture, at) =>
    [picture.file, boxesOf(picture)].map((input) => ({ input, left: at * SIDE_PIXELS, top: 0 })),
  );
  const strip = {
    width: pictures.length * SIDE_PIXELS,
    height: SIDE_PIXELS,
    channels: 3,
    background: 'white',
  } as const;
  await sharp({ create: strip }).composite(layers).webp({ quality: 85 }).toFile(`docs/pictures/${name}.webp`);
}
rmSync(folder, { recursive: true });
