// Encodes H.264. It has a thread to itself, since it is slow, and its module takes over the process's error handlers.
import hme from 'h264-mp4-encoder';
import {
  BufferSource,
  BufferTarget,
  EncodedPacketSink,
  EncodedVideoPacketSource,
  Input,
  MP4,
  Mp4OutputFormat,
  Output,
} from 'mediabunny';
import { moved } from '../calls.ts';
import { serveRequests } from './workers.ts';

export interface VideoSettings {
  /** Even numbers. */
  width: number;
  height: number;
  fps: number;
  /** 1 to 100. */
  quality: number;
}

const KEY_FRAME_INTERVAL = 48;
const [RED, BLUE] = [0.2126, 0.0722];

const open = new Map<string, { encoder: hme.H264MP4Encoder; settings: VideoSettings }>();

/** BT.709's planes in limited range. An odd picture's last row or column is repeated. */
function planesOf(rgba: Uint8Array, rgbaWidth: number, { width, height }: VideoSettings): Uint8Array {
  const lastRow = rgba.length / (4 * rgbaWidth) - 1;
  const planes = new Uint8ClampedArray(1.5 * width * height);
  const chroma = new Float32Array((width * height) / 2);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const at = 4 * (Math.min(y, lastRow) * rgbaWidth + Math.min(x, rgbaWidth - 1));
      const luma = RED * rgba[at] + (1 - RED - BLUE) * rgba[at + 1] + BLUE * rgba[at + 2];
      planes[y * width + x] = 16 + (219 / 255) * luma;
      const block = (y >> 1) * (width / 2) + (x >> 1);
      chroma[block] += (rgba[at + 2] - luma) / (1 - BLUE);
      chroma[chroma.length / 2 + block] += (rgba[at] - luma) / (1 - RED);
    }
  }
  for (let at = 0; at < chroma.length; at++) planes[width * height + at] = 128 + (28 / 255) * chroma[at];
  return new Uint8Array(planes.buffer);
}

/** The encoder's own file has a whole frame rate and names no colours, so players would guess them from its size. */
async function remux(bytes: Uint8Array, fps: number): Promise<ArrayBuffer> {
  const track = await new Input({ source: new BufferSource(bytes), formats: [MP4] }).getPrimaryVideoTrack();
  const config = await track?.getDecoderConfig();
  if (!track || !config) throw new Error('the encoder wrote no video');
  const colorSpace = { primaries: 'bt709', transfer: 'iec61966-2-1', matrix: 'bt709', fullRange: false } as const;
  const output = new Output({ format: new Mp4OutputFormat({ fastStart: 'in-memory' }), target: new BufferTarget() });
  const source = new EncodedVideoPacketSource('avc');
  output.addVideoTrack(source, { frameRate: fps });
  await output.start();
  let frame = 0;
  for await (const packet of new EncodedPacketSink(track).packets()) {
    await source.add(packet.clone({ timestamp: frame++ / fps, duration: 1 / fps }), {
      decoderConfig: { ...config, colorSpace },
    });
  }
  await output.finalize();
  return output.target.buffer as ArrayBuffer;
}

let begun = 0;

const methods = {
  async begin(clip: string, settings: VideoSettings): Promise<void> {
    const encoder = await hme.createH264MP4Encoder();
    const { width, height, fps, quality } = settings;
    Object.assign(encoder, {
      ...{ width, height, frameRate: Math.ceil(fps), outputFilename: `${begun++}.mp4` },
      quantizationParameter: Math.round(51 - 0.36 * quality),
      groupOfPictures: KEY_FRAME_INTERVAL,
    });
    encoder.initialize();
    open.set(clip, { encoder, settings });
  },
  add(clip: string, rgba: Uint8Array, rgbaWidth: number): void {
    const video = open.get(clip);
    video?.encoder.addFrameYuv(planesOf(rgba, rgbaWidth, video.settings));
  },
  async end(clip: string): Promise<Uint8Array> {
    const video = open.get(clip);
    if (!video) throw new Error(`${clip} was not begun`);
    const { encoder, settings } = video;
    open.delete(clip);
    encoder.finalize();
    const bytes = encoder.FS.readFile(encoder.outputFilename);
    encoder.FS.unlink(encoder.outputFilename);
    encoder.delete();
    const file = await remux(bytes, settings.fps);
    return moved(new Uint8Array(file), [file]);
  },
};
export type Mp4Thread = typeof methods;

serveRequests(methods);
