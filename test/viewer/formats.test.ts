// The readers that need something of their host, in the viewer: Open CASCADE, and zlib.
import { describe, expect, test } from 'vitest';
import { FBX, STEP_DISC, stepAssembly, zipOf } from '../support/authored-files.ts';
import { hasChromium } from '../support/browser.ts';
import { fbxBinary } from '../support/fbx.ts';
import { folderWith } from '../support/gltf.ts';
import { scratchPaths } from '../support/models.ts';
import { startViewer } from '../support/viewer.ts';
import { viewerPages } from '../support/viewer-page.ts';

const TINY = ['--size', '16', '--samples', '1', '--no-denoise', '--device', 'cpu'];

describe.skipIf(!hasChromium)('the viewer', () => {
  const { visit, finished, exportedJob, drop } = viewerPages(scratchPaths());

  test('shows a STEP assembly of two files, and then an FBX in a zip', async () => {
    const folder = folderWith({ 'top.stp': stepAssembly('disc.stp'), 'disc.stp': STEP_DISC });
    const page = await visit((await startViewer(['top.stp', ...TINY], folder)).url);
    await finished(page);
    await drop(page, { 'a.zip': zipOf({ 'a.fbx': fbxBinary(FBX) }) });
    await page.waitForFunction(() => document.title.includes('a.zip'));
    await finished(page);
    expect((await exportedJob(page)).job.scene).toBe('a.zip');
  });
});
