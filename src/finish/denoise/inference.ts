// The launches that take a rectangle of a picture through the network.
import type { DeviceBuffer, Launch } from '../../devices/device.ts';
import { convolutionFor, type Layer, layerWords } from './convolution.ts';
import { INPUT_GROUPS, type Network } from './network.ts';
import { type Portion, portionLaunch } from './portion.ts';
import { areaOf, type Rect, rectOf } from './rect.ts';
import { INPUT_SLOT, mirrored, planTile, STEPS } from './unet.ts';

export const PIXEL_BYTES = 16;

function layersFor(network: Network, tile: Rect, given: Rect): Layer[] {
  const { input, results } = planTile(tile, given);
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

/** The most that each slot has to hold. */
function slotBytes(layers: readonly Layer[]): Map<string, number> {
  const sizes = new Map([[INPUT_SLOT, PIXEL_BYTES * INPUT_GROUPS * areaOf(layers[0].source)]]);
  for (const [index, { result, resultGroups }] of layers.entries()) {
    const { slot } = STEPS[index];
    sizes.set(slot, Math.max(sizes.get(slot) ?? 0, PIXEL_BYTES * resultGroups * areaOf(result)));
  }
  return sizes;
}

/** They leave `rect` denoised in the portion's clean pixels. Run them before asking for more. */
export function networkLaunches(network: Network, portion: Portion, rect: Rect): Launch[] {
  const { scratch, picture, isMirrored = true } = portion;
  const convolution = convolutionFor(scratch.device);
  const layers = layersFor(network, rect, isMirrored ? mirrored(picture) : rectOf(picture));
  const slots: Record<string, DeviceBuffer> = {};
  for (const [slot, bytes] of slotBytes(layers)) slots[slot] = scratch.buffer(`the denoiser's tile (${slot})`, bytes);
  const convolve = (layer: Layer, index: number): Launch => {
    const sourceTensor = slots[STEPS[index - 1]?.slot ?? INPUT_SLOT];
    const { skip, slot } = STEPS[index];
    const buffers = {
      layer: scratch.uniform(`layer ${index} of the denoiser`, layerWords(layer)),
      sourceTensor,
      skipTensor: skip ? slots[skip] : sourceTensor,
      resultTensor: slots[slot],
      layerWeights: network.layers[index].weights,
    };
    return { kernel: network.convolve, buffers, groups: convolution.workgroups(layer) };
  };
  return [
    portionLaunch(network.encodeInput, portion, layers[0].source, { resultTensor: slots[INPUT_SLOT] }),
    ...layers.map(convolve),
    portionLaunch(network.decodeOutput, portion, rect, { resultTensor: slots[STEPS[STEPS.length - 1].slot] }),
  ];
}
