import type { Photo } from '../photo.ts';

/** Rejects with the decoder's own error. */
export async function openPhoto(bytes: Uint8Array): Promise<Photo> {
  const bitmap = await createImageBitmap(new Blob([bytes as BlobPart]));
  return {
    width: bitmap.width,
    height: bitmap.height,
    async cover(width, height) {
      const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
      if (!context) throw new Error('it is too large for this browser');
      const factor = Math.max(width / bitmap.width, height / bitmap.height);
      const [across, down] = [factor * bitmap.width, factor * bitmap.height];
      context.fillStyle = '#fff';
      context.fillRect(0, 0, width, height);
      context.imageSmoothingQuality = 'high';
      context.drawImage(bitmap, (width - across) / 2, (height - down) / 2, across, down);
      return new Uint8Array(context.getImageData(0, 0, width, height).data.buffer);
    },
  };
}
