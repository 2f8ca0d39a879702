// KTX2 images on any host, given Binomial's Basis Universal transcoder.

interface Ktx2File {
  isValid(): boolean;
  startTranscoding(): number;
  getImageTranscodedSizeInBytes(level: number, layer: number, face: number, format: number): number;
  transcodeImage(
    out: Uint8Array,
    level: number,
    layer: number,
    face: number,
    format: number,
    ...rest: number[]
  ): number;
  close(): void;
  delete(): void;
}

export interface Basis {
  initializeBasis(): void;
  KTX2File: new (bytes: Uint8Array) => Ktx2File;
}

const RGBA32 = 13;

/** The largest mip level as rgba, or why there is none. */
export type Ktx2Reply = Uint8Array<ArrayBuffer> | string;

const SIGNATURE = [0xab, 0x4b, 0x54, 0x58, 0x20, 0x32, 0x30, 0xbb];
const HEADER_BYTES = 80;

/** Undefined unless the bytes are a KTX2 file. */
export function ktx2Size(bytes: Uint8Array): { width: number; height: number } | undefined {
  if (bytes.length < HEADER_BYTES || SIGNATURE.some((byte, at) => bytes[at] !== byte)) return undefined;
  const header = new DataView(bytes.buffer, bytes.byteOffset, HEADER_BYTES);
  const [vulkanFormat, width, height] = [12, 20, 24].map((byteOffset) => header.getUint32(byteOffset, true));
  if (vulkanFormat !== 0 || width * height === 0) throw new Error('a KTX2 file must hold a 2D ETC1S or UASTC image');
  return { width, height };
}

export function transcodeKtx2(basis: Basis, bytes: Uint8Array): Ktx2Reply {
  const file = new basis.KTX2File(bytes);
  try {
    if (!file.isValid() || !file.startTranscoding()) return 'the KTX2 file is damaged';
    const texels = new Uint8Array(file.getImageTranscodedSizeInBytes(0, 0, 0, RGBA32));
    return file.transcodeImage(texels, 0, 0, 0, RGBA32, 0, -1, -1) ? texels : 'the KTX2 image data is damaged';
  } finally {
    file.close();
    file.delete();
  }
}
