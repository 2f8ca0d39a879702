// The texel store on a GPU: one run of words, folded into the rows and layers of a texture, which may be far larger
// than a buffer.
import { TEXEL_ROW_WORDS } from '../device.ts';
import { TextureUsage } from './flags.ts';

export const PAGE_WORDS = TEXEL_ROW_WORDS * TEXEL_ROW_WORDS;

export function createTexelPages(device: GPUDevice, words: number): GPUTexture {
  const rows = Math.max(1, Math.ceil(words / TEXEL_ROW_WORDS));
  return device.createTexture({
    label: 'textures',
    format: 'r32uint',
    size: [TEXEL_ROW_WORDS, Math.min(rows, TEXEL_ROW_WORDS), Math.ceil(rows / TEXEL_ROW_WORDS)],
    // Dawn clears an attachment on the GPU, and any other texture by uploading zeros.
    usage: TextureUsage.TEXTURE_BINDING | TextureUsage.COPY_DST | TextureUsage.RENDER_ATTACHMENT,
  });
}

export function writeTexelPages(queue: GPUQueue, texture: GPUTexture, firstWord: number, data: ArrayBufferView): void {
  const words = data.byteLength / 4;
  for (let done = 0; done < words; ) {
    const row = (firstWord + done) / TEXEL_ROW_WORDS;
    const y = row % TEXEL_ROW_WORDS;
    const width = Math.min(TEXEL_ROW_WORDS, words - done);
    const height = Math.min(Math.floor((words - done) / width), TEXEL_ROW_WORDS - y);
    const bytes = new Uint8Array(data.buffer as ArrayBuffer, data.byteOffset + 4 * done, 4 * width * height);
    const origin = [0, y, Math.floor(row / TEXEL_ROW_WORDS)];
    queue.writeTexture({ texture, origin }, bytes, { bytesPerRow: 4 * TEXEL_ROW_WORDS }, [width, height]);
    done += width * height;
  }
}
