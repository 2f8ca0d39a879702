// The launches that take a rectangle of a picture through the network.
import type { DeviceBuffer, Launch } from '../../devices/device.ts';
import { convolutionFor, type Layer, layerWords } from './convolution.ts';
import { INPUT_GROUPS, type Network } from './network.ts';
import { type Portion, portionLaunch } from './portion.ts';
import { areaOf, type Rect, rectOf } from './rect.ts';
import { INPUT_SLOT, mirrored, planTile, reachOfSteps, STEPS } from './unet.ts';
import type { Wanted } from './wanted.ts';

export const PIXEL_BYTES = 16;

const REACHES = reachOfSteps();

function layersFor(network: Network, { bounds, table }: Wanted, given: Rect): Layer[] {
  const { input, results } = planTile(bounds, given);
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
      wanted: table && { squares: table.squares, level: step.level, reach: REACHES[index] },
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

/** They leave what is wanted denoised in the portion's clean pixels. Run them before asking for more. */
export function networkLaunches(network: Network, portion: Portion, wanted: Wanted): Launch[] {
  const { scratch, picture, isMirrored = true } = portion;
  const convolution = convolutionFor(scratch.device);
  const given = isMirrored ? mirrored(picture) : rectOf(picture);
  const layers = layersFor(network, wanted, given);
  // Room for a whole tile, or the buffers would be made anew for each picture that wants more than the last.
  const sizes = slotBytes(layersFor(network, { bounds: portion.clean?.rect ?? wanted.bounds }, given));
  const slots: Record<string, DeviceBuffer> = {};
  for (const [slot, bytes] of sizes) slots[slot] = scratch.buffer(`the denoiser's tile (${slot})`, bytes);
  const wantedSums = scratch.buffer("the denoiser's wanted pixels", wanted.table?.sums.byteLength ?? 4);
  if (wanted.table) scratch.device.write(wantedSums, 0, wanted.table.sums);
  const convolve = (layer: Layer, index: number): Launch => {
    const sourceTensor = slots[STEPS[index - 1]?.slot ?? INPUT_SLOT];
    const { skip, slot } = STEPS[index];
    const buffers = {
      layer: scratch.uniform(`layer ${index} of the denoiser`, layerWords(layer)),
      wantedSums,
      sourceTensor,
      skipTensor: skip ? slots[skip] : sourceTensor,
      resultTensor: slots[slot],
      layerWeights: network.layers[index].weights,
    };
    const { sliceGroups, groups } = convolution.launchOf(layer);
    return { kernel: network.convolve[sliceGroups], buffers, groups };
  };
  return [
    portionLaunch(network.encodeInput, portion, layers[0].source, { resultTensor: slots[INPUT_SLOT] }),
    ...layers.map(convolve),
    portionLaunch(network.decodeOutput, portion, wanted.bounds, { resultTensor: slots[STEPS[STEPS.length - 1].slot] }),
  ];
}
