// Stands in for the tracer before the denoiser, and for the converter after it.

const GUIDE_SCALE = 2 ** -22;

/** A whole picture as one traced tile. */
export function tileOf(scratch, { width, height, color, albedo, normal }) {
  const upload = (name, words) => {
    const buffer = scratch.buffer(name, words.byteLength);
    scratch.device.write(buffer, 0, words);
    return buffer;
  };
  const sums = Int32Array.from({ length: 8 * width * height }, (_, at) => {
    const [pixel, word] = [at >> 3, (at & 7) - 2];
    return word < 0 ? 0 : Math.round((word < 3 ? albedo : normal)[4 * pixel + (word % 3)] / GUIDE_SCALE);
  });
  const place = { x: 0, y: 0, width, height };
  const traceFeatures = async () => ({ ...place, film: upload('film', sums), pixelWords: 8, scale: GUIDE_SCALE });
  return { ...place, pixels: upload('colors', color), traceFeatures };
}

/** `onPixels` puts each rectangle in its place in `values`. */
export function collector(device, size) {
  const values = new Float32Array(4 * size.width * size.height);
  const onPixels = async ({ x, y, width, height, pixels, offset = 0, stride = width }) => {
    const all = new Float32Array(await device.read(pixels));
    for (let row = 0; row < height; row++) {
      const from = 4 * (offset + row * stride);
      values.set(all.subarray(from, from + 4 * width), 4 * ((y + row) * size.width + x));
    }
  };
  return { values, onPixels };
}
