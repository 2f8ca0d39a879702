// Decodes images to the values that they store. A 2D canvas would premultiply them, and a plain bitmap convert them.
import { decode as decodePng, hasPngSignature } from 'fast-png';
import type { ImageFile } from '../image-file.ts';
import { type Basis, ktx2Size, transcodeKtx2 } from '../ktx2.ts';
import { loadEmscripten } from './assets.ts';

const PNG_HEADER_BYTES = 33;
const PNG_ALPHA_FLAG = 4;
const PNG_EXIF_CHUNK = 0x65584966;
const JPEG_APP1 = 0xe1;
const JPEG_SCAN = 0xda;

let basis: Promise<Basis> | undefined;

async function decodeKtx2(bytes: Uint8Array): Promise<Uint8Array> {
  basis ??= loadEmscripten<Basis>('basis', 'BASIS').then((module) => {
    module.initializeBasis();
    return module;
  });
  const reply = transcodeKtx2(await basis, bytes);
  if (typeof reply === 'string') throw new Error(reply);
  return reply;
}

/** For a PNG of 8 or 16 bits with no palette. */
async function decodeExactPng(bytes: Uint8Array): Promise<Uint8Array | Uint16Array> {
  const { width, height, depth, channels, data, transparency } = decodePng(bytes);
  const texels = new (depth === 16 ? Uint16Array : Uint8Array)(4 * width * height);
  const colorStep = channels < 3 ? 0 : 1;
  for (let from = 0, to = 0; to < texels.length; from += channels, to += 4) {
    for (let lane = 0; lane < 3; lane++) texels[to + lane] = data[from + lane * colorStep];
    const isKeyedOut = transparency?.every((value, lane) => value === data[from + lane]);
    texels[to + 3] = channels % 2 === 0 ? data[from + channels - 1] : isKeyedOut ? 0 : 2 ** depth - 1;
  }
  return texels;
}

function pngWithoutExif(bytes: Uint8Array): Uint8Array[] {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  for (let at = PNG_HEADER_BYTES, end: number; at + 8 <= bytes.length; at = end) {
    end = at + 12 + view.getUint32(at);
    if (view.getUint32(at + 4) === PNG_EXIF_CHUNK) return [bytes.subarray(0, at), bytes.subarray(end)];
  }
  return [bytes];
}

/** A browser would turn an image as its Exif says, which glTF forbids. */
function withoutExif(bytes: Uint8Array): Uint8Array[] {
  if (hasPngSignature(bytes)) return pngWithoutExif(bytes);
  if (bytes[0] !== 0xff || bytes[1] !== 0xd8) return [bytes];
  const kept = [bytes.subarray(0, 2)];
  let at = 2;
  while (bytes[at] === 0xff && bytes[at + 1] !== JPEG_SCAN && bytes[at + 1] !== 0xff && at + 4 <= bytes.length) {
    const end = at + 2 + 256 * bytes[at + 2] + bytes[at + 3];
    if (bytes[at + 1] !== JPEG_APP1) kept.push(bytes.subarray(at, end));
    at = end;
  }
  return [...kept, bytes.subarray(at)];
}

function bitmapOf(bytes: Uint8Array): Promise<ImageBitmap> {
  const file = new Blob(withoutExif(bytes) as BlobPart[]);
  return createImageBitmap(file, { premultiplyAlpha: 'none', colorSpaceConversion: 'none' });
}

function readWithWebGl(bitmap: ImageBitmap): Uint8Array {
  const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
  if (!gl) throw new Error('this browser needs WebGL to read an image of this kind with transparency');
  try {
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
    gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
    gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
    const texels = new Uint8Array(4 * bitmap.width * bitmap.height);
    gl.readPixels(0, 0, bitmap.width, bitmap.height, gl.RGBA, gl.UNSIGNED_BYTE, texels);
    if (gl.getError() !== gl.NO_ERROR) throw new Error('it is too large for this browser');
    return texels;
  } finally {
    gl.getExtension('WEBGL_lose_context')?.loseContext();
  }
}

/** A 2D canvas is exact for an opaque image, and needs no GPU. */
async function decodeBitmap(bytes: Uint8Array): Promise<Uint8Array> {
  const bitmap = await bitmapOf(bytes);
  try {
    const { width, height } = bitmap;
    const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
    if (!context) throw new Error('it is too large for this browser');
    context.drawImage(bitmap, 0, 0);
    const texels = new Uint8Array(context.getImageData(0, 0, width, height).data.buffer);
    for (let at = 3; at < texels.length; at += 4) if (texels[at] !== 255) return readWithWebGl(bitmap);
    return texels;
  } finally {
    bitmap.close();
  }
}

/** Opens a PNG, JPEG, WebP, AVIF, BMP or KTX2 file, going by its bytes. */
export async function openImage(bytes: Uint8Array): Promise<ImageFile> {
  const size = ktx2Size(bytes);
  if (size) return { ...size, bitDepth: 8, decode: () => decodeKtx2(bytes) };
  if (bytes.length >= PNG_HEADER_BYTES && hasPngSignature(bytes)) {
    const header = new DataView(bytes.buffer, bytes.byteOffset, PNG_HEADER_BYTES);
    const bitDepth = bytes[24] === 16 ? 16 : 8;
    const decode = bitDepth === 16 || bytes[25] & PNG_ALPHA_FLAG ? decodeExactPng : decodeBitmap;
    return { width: header.getUint32(16), height: header.getUint32(20), bitDepth, decode: () => decode(bytes) };
  }
  const bitmap = await bitmapOf(bytes);
  const { width, height } = bitmap;
  bitmap.close();
  return { width, height, bitDepth: 8, decode: () => decodeBitmap(bytes) };
}
