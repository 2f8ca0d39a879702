// Drives the built viewer in Chromium.
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from './browser.ts';
import { rgbaOf, splitray } from './viewer.ts';

/** Radiance's format without its compression: a red half and a blue half. */
export const MAP = Buffer.from(
  '#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\xc0\x20\x20\x80\x20\x20\xc0\x80',
  'latin1',
);

/** Call it in a `describe`. Downloads go to `path`'s folder. */
export function viewerPages(path) {
  let browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  async function visit(url, options = { viewport: { width: 1000, height: 700 } }) {
    // A spinner's every turn would be drawn in software.
    const page = await browser.newPage({ reducedMotion: 'reduce', ...options });
    const faults = [];
    page.setDefaultTimeout(150_000);
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  }

  async function finished(page) {
    await page.locator('[data-state=done], [data-state=failed]').waitFor();
    expect(await page.locator('body').getAttribute('data-state'), await page.textContent('#error-text')).toBe('done');
  }

  async function downloaded(page, press) {
    const [download] = await Promise.all([page.waitForEvent('download'), press()]);
    await download.saveAs(path(download.suggestedFilename()));
    return path(download.suggestedFilename());
  }

  async function savedPicture(page) {
    await finished(page);
    return rgbaOf(readFileSync(await downloaded(page, () => page.getByRole('button', { name: 'Save' }).click())));
  }

  async function exportedJob(page) {
    await page.getByRole('button', { name: 'Export job' }).click();
    const file = await downloaded(page, () => page.getByRole('button', { name: 'Download' }).click());
    const command = await page.textContent('#job-command');
    await page.keyboard.press('Escape');
    return { job: JSON.parse(readFileSync(file, 'utf8')), args: command.replaceAll('"', '').split(' ').slice(1) };
  }

  /** Runs the command that the page shows, on the job that it gives. */
  async function commandPicture(page, pass = '') {
    const { job, args } = await exportedJob(page);
    await splitray([...args, '--device', 'cpu'], path());
    return { job, pixels: await rgbaOf(readFileSync(path(args[3].replace('{pass}', pass)))) };
  }

  async function drop(page, files) {
    const dataTransfer = await page.evaluateHandle(
      (entries) => {
        const transfer = new DataTransfer();
        for (const [name, bytes] of entries) transfer.items.add(new File([Uint8Array.from(bytes)], name));
        return transfer;
      },
      Object.entries(files).map(([name, bytes]) => [name, [...Buffer.from(bytes)]]),
    );
    await page.dispatchEvent('#stage', 'drop', { dataTransfer });
  }

  return { visit, finished, downloaded, savedPicture, exportedJob, commandPicture, drop };
}
