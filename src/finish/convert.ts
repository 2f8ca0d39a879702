import { type Device, type DeviceBuffer, groupsFor, type Kernel } from '../devices/device.ts';
import { isLinear, type Raster, srgbFromLinear } from '../formats/images/raster.ts';
import {
  Conversion as ConversionLayout,
  ENCODING_FLOAT,
  ENCODING_HALF,
  ENCODING_SRGB8,
  ENCODING_SRGB16,
  TONE_MAP_ACES,
  TONE_MAP_AGX,
  TONE_MAP_CINEON,
  TONE_MAP_NEUTRAL,
  TONE_MAP_NONE,
  TONE_MAP_REINHARD,
} from '../kernels/generated/layouts.ts';
import program from '../kernels/generated/programs/convert.ts';
import { encodeStruct } from '../kernels/struct.ts';
import type { Rgb } from '../scene/scene.ts';

const ENCODINGS = { srgb8: ENCODING_SRGB8, srgb16: ENCODING_SRGB16, half: ENCODING_HALF, float: ENCODING_FLOAT };
const TONE_MAPS = {
  none: TONE_MAP_NONE,
  neutral: TONE_MAP_NEUTRAL,
  agx: TONE_MAP_AGX,
  aces: TONE_MAP_ACES,
  reinhard: TONE_MAP_REINHARD,
  cineon: TONE_MAP_CINEON,
};

export interface Conversion {
  /** Multiplies radiance, not alpha. */
  scale: number;
  /** Multiplies each channel as well, for white balance. */
  gains?: Rgb;
  /** For display encodings. */
  toneMap: keyof typeof TONE_MAPS;
  /** For 8 bits. */
  dither: boolean;
  /** Goes behind the picture last, and is neither scaled nor tone-mapped. */
  backdrop?: Rgb;
  /** In its place: a picture of the raster's size, as 8-bit sRGB with an alpha that does not count. */
  plate?: Uint8Array;
  /** The pixels over which the picture fades to nothing at each of its edges. */
  fadeMargins?: { left: number; top: number; right: number; bottom: number };
}

/** Part of a picture, as premultiplied linear rgba floats on the device. */
export interface PixelRectangle {
  /** Where it lies in the picture, from the top left. */
  x: number;
  y: number;
  width: number;
  height: number;
  pixels: DeviceBuffer;
  /** Its first pixel in the buffer, and the pixels from one row to the next. Default: tightly packed. */
  offset?: number;
  stride?: number;
}

/** Rectangles go through the device in bands of rows, so that converting needs little memory beside the film. */
const BAND_BYTES = 2 ** 21;

function packConversion(band: Required<PixelRectangle>, conversion: Conversion, raster: Raster): Uint32Array {
  const { scale, gains = [1, 1, 1], toneMap, dither, backdrop, plate, fadeMargins: fade } = conversion;
  return encodeStruct(ConversionLayout, {
    backdrop: backdrop ? [...(isLinear(raster.encoding) ? backdrop : backdrop.map(srgbFromLinear)), 1] : [],
    gains: [...gains.map((gain) => gain * scale), 1],
    fadeMargins: fade ? [fade.left, fade.top, fade.right, fade.bottom] : [],
    pictureWidth: raster.width,
    pictureHeight: raster.height,
    hasPlate: Number(plate !== undefined),
    ditherSteps: Number(dither),
    left: band.x,
    top: band.y,
    width: band.width,
    height: band.height,
    offset: band.offset,
    stride: band.stride,
    encoding: ENCODINGS[raster.encoding],
    curve: TONE_MAPS[toneMap],
  });
}

function plateWithin(plate: Uint8Array, pictureWidth: number, { x, y, width, height }: PixelRectangle): Uint32Array {
  const bytes = new Uint8Array(4 * width * height);
  for (let row = 0; row < height; row++) {
    const start = 4 * ((y + row) * pictureWidth + x);
    bytes.set(plate.subarray(start, start + 4 * width), 4 * width * row);
  }
  return new Uint32Array(bytes.buffer);
}

/** Turns traced pixels into a file's samples on the device. Call `convert` once at a time. */
export class Converter {
  private readonly device: Device;
  private plateTexels?: DeviceBuffer;
  private ready?: Promise<{ kernel: Kernel; conversion: DeviceBuffer; convertedWords: DeviceBuffer }>;

  constructor(device: Device) {
    this.device = device;
  }

  /** Compiles the kernel, which `convert` otherwise does when it first needs it. */
  prepare(): NonNullable<Converter['ready']> {
    this.ready ??= this.device.compile(program, 'convert').then((kernel) => ({
      kernel,
      conversion: this.device.createBuffer('conversion', ConversionLayout.bytes, { usage: 'uniform' }),
      convertedWords: this.device.createBuffer('converted pixels', BAND_BYTES),
    }));
    return this.ready;
  }

  /** Puts the rectangle, converted to the raster's encoding, in its place there. */
  async convert(rectangle: PixelRectangle, conversion: Conversion, raster: Raster): Promise<void> {
    const { x, y, width, height, pixels, offset = 0, stride = width } = rectangle;
    const pixelBytes = 4 * raster.samples.BYTES_PER_ELEMENT;
    const rowBytes = width * pixelBytes;
    const bandRows = Math.floor(BAND_BYTES / rowBytes);
    const rasterBytes = new Uint8Array(raster.samples.buffer);
    const place = async (row: number): Promise<void> => {
      const rows = Math.min(bandRows, height - row);
      const band = { x, y: y + row, width, height: rows, pixels, offset: offset + row * stride, stride };
      const bytes = await this.convertBand(band, conversion, raster);
      for (let line = 0; line < rows; line++) {
        const to = ((band.y + line) * raster.width + x) * pixelBytes;
        rasterBytes.set(new Uint8Array(bytes, line * rowBytes, rowBytes), to);
      }
    };
    // The device fetches the next band while this thread copies one.
    for (let row = 0, last: Promise<void> | undefined; row < height || last; row += bandRows) {
      const next = row < height ? place(row) : undefined;
      next?.catch(() => {});
      await last;
      last = next;
    }
  }

  private async convertBand(
    band: Required<PixelRectangle>,
    conversion: Conversion,
    raster: Raster,
  ): Promise<ArrayBuffer> {
    const pixelCount = band.width * band.height;
    const byteLength = 4 * raster.samples.BYTES_PER_ELEMENT * pixelCount;
    const { scale, gains, backdrop, plate, fadeMargins } = conversion;
    const unchanged = scale === 1 && !gains && !backdrop && !plate && !fadeMargins;
    if (raster.encoding === 'float' && unchanged && band.stride === band.width) {
      return this.device.read(band.pixels, 16 * band.offset, byteLength);
    }
    const { kernel, ...buffers } = await this.prepare();
    this.device.write(buffers.conversion, 0, packConversion(band, conversion, raster));
    if (plate) {
      this.plateTexels ??= this.device.createBuffer('backplate', BAND_BYTES);
      this.device.write(this.plateTexels, 0, plateWithin(plate, raster.width, band));
    }
    // Without a plate nothing is read there, so any buffer will do.
    const inputs = { radiancePixels: band.pixels, plateTexels: this.plateTexels ?? band.pixels };
    const groups = groupsFor(pixelCount, kernel.workgroupSize);
    this.device.queue([{ kernel, buffers: { ...buffers, ...inputs }, groups }]);
    return this.device.read(buffers.convertedWords, 0, byteLength);
  }
}
