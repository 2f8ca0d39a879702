// The contact sheet: plain pages with no script, which open from a disk.
import { readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { isForeign, refuseOverwriting, type SideFile, writeAtomically } from '../api/internal.ts';
import type { ModelRecord } from './records.ts';

const CARDS_PER_PAGE = 200;
const NEARBY_PAGES = 4;
const SHOWN_BY_BROWSERS = /\.(png|jpe?g|webp|gif)$/i;

const PAGE_MARK = /^<!doctype html>\n.*<\/style>\n<h1>Contact sheet<\/h1>\n<p>Models: \d+, failed: /s;

const STYLE = `
:root { color-scheme: light dark; font: 14px/1.4 system-ui, sans-serif }
body { margin: 1rem }
main { display: grid; grid-template-columns: repeat(auto-fill, minmax(180px, 1fr)); gap: 1rem }
figure { margin: 0; overflow-wrap: anywhere }
img { display: block; width: 100%; aspect-ratio: 1; object-fit: contain;
  background: repeating-conic-gradient(#8883 0 25%, #0000 0 50%) 0 0 / 16px 16px }
mark { background: #b3261e; color: #fff; padding: 0 .3em; border-radius: 3px }
small { display: block; opacity: .75 }
nav { display: flex; flex-wrap: wrap; gap: .8em; margin: 1rem 0 }`;

interface Card {
  model: string;
  flags: string[];
  file?: string;
  notes: string[];
}

const asText = (text: string): string => String(text).replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
const pageName = (page: number): string => (page === 1 ? 'index.html' : `index-${page}.html`);

const pagesFor = (cards: number): number => Math.max(1, Math.ceil(cards / CARDS_PER_PAGE));

export const sheetTargets = (folder: string, cards: number): SideFile[] =>
  Array.from({ length: pagesFor(cards) }, (_, at) => ({ file: join(folder, pageName(at + 1)), mark: PAGE_MARK }));

function cardsOf(record: ModelRecord): Card[] {
  const { model } = record;
  if (record.status === 'failed') return [{ model, flags: [`failed: ${record.reason}`], notes: [record.error] }];
  const { warnings, pictures } = record;
  const warning = warnings.length > 1 ? [`${warnings[0]} (and ${warnings.length - 1} more)`] : warnings;
  // A clip has one card, with the flags of all its frames.
  const flagsOf = new Map<string, string[]>();
  for (const { file, flags } of pictures) flagsOf.set(file, [...new Set([...(flagsOf.get(file) ?? []), ...flags])]);
  return [...flagsOf].map(([file, flags], at) => ({
    model,
    flags,
    file,
    notes: at === 0 ? [file, ...warning] : [file],
  }));
}

function cardHtml({ model, flags, file, notes }: Card): string {
  const url = asText(`./${file?.split('/').map(encodeURIComponent).join('/')}`);
  const view = SHOWN_BY_BROWSERS.test(file ?? '')
    ? `<img src="${url}" alt="${asText(model)}" loading="lazy">`
    : 'Open the file';
  const marks = flags.map((flag) => `<mark>${asText(flag)}</mark> `).join('');
  const caption = `${marks}<bdi>${asText(model)}</bdi>${notes.map((note) => `<small>${asText(note)}</small>`).join('')}`;
  return `<figure>${file ? `<a href="${url}">${view}</a>` : ''}<figcaption>${caption}</figcaption></figure>`;
}

function navigation(page: number, pages: number): string {
  const nearby = Array.from({ length: 2 * NEARBY_PAGES + 1 }, (_, at) => page - NEARBY_PAGES + at);
  const shown = [...new Set([1, ...nearby, pages])].filter((other) => other >= 1 && other <= pages);
  const links = shown.map((other) =>
    other === page ? `<b>${other}</b>` : `<a href="${pageName(other)}">${other}</a>`,
  );
  return pages > 1 ? `<nav aria-label="Pages">Page ${links.join(' ')}</nav>` : '';
}

/** Failures come first, then flagged pictures, then the rest. */
export async function writeSheet(folder: string, records: ModelRecord[]): Promise<void> {
  const rank = ({ file, flags }: Card): number => (file === undefined ? 0 : flags.length > 0 ? 1 : 2);
  const cards = records.flatMap(cardsOf).sort((a, b) => rank(a) - rank(b));
  const [failed, flagged] = [0, 1].map((wanted) => cards.filter((card) => rank(card) === wanted).length);
  const title = `Models: ${records.length}, failed: ${failed}. Pictures: ${cards.length - failed}, flagged: ${flagged}.`;
  const pages = pagesFor(cards.length);
  await refuseOverwriting(sheetTargets(folder, cards.length));
  for (let page = 1; page <= pages; page++) {
    const html = [
      '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
      '<meta name="viewport" content="width=device-width, initial-scale=1">',
      `<meta http-equiv="Content-Security-Policy" content="script-src 'none'">`,
      `<title>${title}</title>\n<style>${STYLE}\n</style>\n<h1>Contact sheet</h1>\n<p>${title}</p>`,
      `${navigation(page, pages)}\n<main>`,
      ...cards.slice((page - 1) * CARDS_PER_PAGE, page * CARDS_PER_PAGE).map(cardHtml),
      `</main>\n${navigation(page, pages)}\n</html>\n`,
    ];
    await writeAtomically(join(folder, pageName(page)), html.join('\n'));
  }
  for (const name of await readdir(folder)) {
    const file = join(folder, name);
    if (!(Number(/^index-(\d+)\.html$/.exec(name)?.[1]) > pages) || (await isForeign({ file, mark: PAGE_MARK })))
      continue;
    if ((await stat(file).catch(() => undefined))?.size) await rm(file, { force: true });
  }
}
