// Runs the network over tiles of a picture, with the same few buffers for all of them.
import { type DeviceBuffer, groupsFor, type Kernel, type Launch } from '../../devices/device.ts';
import type { Scratch } from '../scratch.ts';
import { convolutionFor, LAYER_BYTES, type Layer, layerWords } from './convolution.ts';
import { INPUT_GROUPS, loadNetwork, type Network } from './network.ts';
import { areaOf, type Rect, widthOf } from './rect.ts';
import { INPUT_SLOT, planTile, STEPS } from './unet.ts';

/** Each plane holds four floats a pixel, top row first. */
export interface NoisyPicture {
  width: number;
  height: number;
  /** Linear radiance, premultiplied by the alpha that follows it. */
  color: Float32Array;
  albedo: Float32Array;
  normal: Float32Array;
}

export interface TileOptions {
  tiles: readonly Rect[];
  /** Scales radiance to the range that the network expects. */
  exposure: number;
  /** Denoises alpha, and leaves the output's colour as it is. */
  isAlpha?: boolean;
  signal?: AbortSignal;
}

const PIXEL_BYTES = 16;

function layersFor(network: Network, tile: Rect, { width, height }: NoisyPicture): Layer[] {
  const { input, results } = planTile(tile, { left: 0, top: 0, right: width, bottom: height });
  let source = { rect: input, groups: INPUT_GROUPS };
  const held = new Map([[INPUT_SLOT, source]]);
  return STEPS.map((step, index) => {
    const skip = held.get(step.skip ?? '');
    const result = { rect: results[index], groups: network.layers[index].resultGroups };
    const layer = {
      source: source.rect,
      skip: (skip ?? source).rect,
      result: result.rect,
      sourceGroups: source.groups,
      skipGroups: skip?.groups ?? 0,
      resultGroups: result.groups,
      upsample: skip !== undefined,
      pool: step.pool ?? false,
    };
    held.set(step.slot, result);
    source = result;
    return layer;
  });
}

/** The most that any tile puts in each slot. */
function slotBytes(plans: readonly Layer[][]): Map<string, number> {
  const sizes = new Map<string, number>();
  const reserve = (slot: string, rect: Rect, groups: number): void => {
    sizes.set(slot, Math.max(sizes.get(slot) ?? 0, PIXEL_BYTES * groups * areaOf(rect)));
  };
  for (const layers of plans) {
    reserve(INPUT_SLOT, layers[0].source, INPUT_GROUPS);
    for (const [index, layer] of layers.entries()) reserve(STEPS[index].slot, layer.result, layer.resultGroups);
  }
  return sizes;
}

function gatherInput({ width, color, albedo, normal }: NoisyPicture, rect: Rect, staging: Float32Array): Float32Array {
  let filled = 0;
  for (const plane of [color, albedo, normal]) {
    for (let y = rect.top; y < rect.bottom; y++, filled += 4 * widthOf(rect)) {
      staging.set(plane.subarray(4 * (y * width + rect.left), 4 * (y * width + rect.right)), filled);
    }
  }
  return staging.subarray(0, filled);
}

function scatterOutput(pixels: Float32Array, tile: Rect, output: Float32Array, width: number): void {
  const row = 4 * widthOf(tile);
  for (let y = tile.top, from = 0; y < tile.bottom; y++, from += row) {
    output.set(pixels.subarray(from, from + row), 4 * (y * width + tile.left));
  }
}

/** Alpha comes back as a grey. */
function scatterAlpha(pixels: Float32Array, tile: Rect, output: Float32Array, width: number): void {
  for (let y = tile.top, from = 0; y < tile.bottom; y++) {
    for (let to = 4 * (y * width + tile.left); to < 4 * (y * width + tile.right); to += 4, from += 4) {
      output[to + 3] = Math.min(1, (pixels[from] + pixels[from + 1] + pixels[from + 2]) / 3);
    }
  }
}

/** Writes the tiles' pixels of `output`, four floats each. Beside denoised radiance, the fourth means nothing. */
export async function denoiseTiles(
  scratch: Scratch,
  picture: NoisyPicture,
  { tiles, exposure, isAlpha, signal }: TileOptions,
  output: Float32Array,
): Promise<void> {
  if (tiles.length === 0) return;
  const { device } = scratch;
  const network = await loadNetwork(device);
  const convolution = convolutionFor(device);
  const plans = tiles.map((tile) => layersFor(network, tile, picture));
  const slots: Record<string, DeviceBuffer> = {};
  for (const [slot, bytes] of slotBytes(plans)) slots[slot] = scratch.buffer(`the denoiser's tile (${slot})`, bytes);

  const uniformFor = (index: number, layer: Layer): DeviceBuffer => {
    const uniform = scratch.buffer(`layer ${index} of the denoiser`, LAYER_BYTES, { usage: 'uniform' });
    device.write(uniform, 0, layerWords(layer, exposure, isAlpha));
    return uniform;
  };
  const transfer = (kernel: Kernel, index: number, layer: Layer, resultTensor: DeviceBuffer): Launch => ({
    kernel,
    buffers: { layer: uniformFor(index, layer), resultTensor },
    groups: groupsFor(areaOf(layer.result), kernel.workgroupSize),
  });
  const convolve = (layer: Layer, index: number): Launch => {
    const sourceTensor = slots[STEPS[index - 1]?.slot ?? INPUT_SLOT];
    const { skip, slot } = STEPS[index];
    const buffers = {
      layer: uniformFor(index, layer),
      sourceTensor,
      skipTensor: skip ? slots[skip] : sourceTensor,
      resultTensor: slots[slot],
      layerWeights: network.layers[index].weights,
    };
    return { kernel: network.convolve, buffers, groups: convolution.workgroups(layer) };
  };
  const runTile = async (layers: readonly Layer[], input: Float32Array): Promise<void> => {
    const [first, last] = [layers[0], layers[layers.length - 1]];
    const result = slots[STEPS[STEPS.length - 1].slot];
    device.write(slots[INPUT_SLOT], 0, input);
    const scatter = isAlpha ? scatterAlpha : scatterOutput;
    await Promise.all([
      device.run(
        [
          transfer(network.encodeInput, STEPS.length, { ...first, result: first.source }, slots[INPUT_SLOT]),
          ...layers.map(convolve),
          transfer(network.decodeOutput, STEPS.length + 1, last, result),
        ],
        signal,
      ),
      device.lend(result, 0, PIXEL_BYTES * areaOf(last.result), ({ buffer, byteOffset, length }) =>
        scatter(new Float32Array(buffer, byteOffset, length / 4), last.result, output, picture.width),
      ),
    ]);
  };

  const staging = scratch.floats('input', slots[INPUT_SLOT].byteLength / 4);
  let running: Promise<void> | undefined;
  for (const layers of plans) {
    // The host gathers this tile while the device works on the one before.
    const input = gatherInput(picture, layers[0].source, staging);
    await running;
    signal?.throwIfAborted();
    running = runTile(layers, input);
  }
  await running;
  signal?.throwIfAborted();
}
