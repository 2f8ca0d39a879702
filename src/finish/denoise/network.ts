// The network's kernels and weights, made once for each device.
import type { Device, DeviceBuffer, Kernel } from '../../devices/device.ts';
import convolveProgram from '../../kernels/generated/programs/convolve.ts';
import cutOutProgram from '../../kernels/generated/programs/cut_out.ts';
import transferProgram from '../../kernels/generated/programs/transfer.ts';
import { readWeights } from '../../platform/index.ts';
import { compileReduction } from '../../render/reduce.ts';
import { convolutionFor, groupsOf } from './convolution.ts';
import { arrangeFilters } from './filters.ts';
import { readTensors } from './tza.ts';
import { INPUT_SLOT, STEPS } from './unet.ts';

export interface Network {
  encodeInput: Kernel;
  /** By `SLICE_GROUPS`. */
  convolve: Record<number, Kernel>;
  decodeOutput: Kernel;
  measureCells: Kernel;
  markPixels: Kernel;
  findNoise: Kernel;
  finishCutOut: Kernel;
  /** One for each of `STEPS`. */
  layers: { weights: DeviceBuffer; resultGroups: number }[];
}

const WEIGHTS_FILE = 'rt_hdr_alb_nrm.tza';
export const INPUT_GROUPS = 3;

const networks = new WeakMap<Device, Promise<Network>>();

async function uploadLayers(device: Device): Promise<Network['layers']> {
  const archive = await readWeights(WEIGHTS_FILE);
  const tensors = readTensors(archive);
  const layers = STEPS.map(({ name, skip }, index) => {
    const [taps, biases] = [tensors.get(`${name}.weight`), tensors.get(`${name}.bias`)];
    if (!taps || !biases) throw new Error(`${WEIGHTS_FILE} has no layer ${name}`);
    const [outputs, inputs] = taps.shape;
    const denseInputs = inputs - (index === 0 || skip === INPUT_SLOT ? 3 * INPUT_GROUPS : 0);
    return { firstBias: biases.firstHalf, firstTap: taps.firstHalf, outputs, inputs, denseInputs };
  });
  const arranged = await arrangeFilters(device, archive, layers);
  return arranged.map((weights, index) => ({ weights, resultGroups: groupsOf(layers[index].outputs) }));
}

async function compileConvolutions(device: Device): Promise<Network['convolve']> {
  const compile = async (SLICE_GROUPS: number): Promise<[number, Kernel]> => [
    SLICE_GROUPS,
    await device.compile(convolveProgram, 'convolve', { SLICE_GROUPS }),
  ];
  return Object.fromEntries(await Promise.all(convolutionFor(device).sliceGroups.map(compile)));
}

async function load(device: Device): Promise<Network> {
  const [convolve, encodeInput, decodeOutput, measureCells, markPixels, findNoise, finishCutOut, layers] =
    await Promise.all([
      compileConvolutions(device),
      device.compile(transferProgram, 'encodeInput'),
      device.compile(transferProgram, 'decodeOutput'),
      device.compile(transferProgram, 'measureCells'),
      device.compile(cutOutProgram, 'markPixels'),
      device.compile(cutOutProgram, 'findNoise'),
      device.compile(cutOutProgram, 'finishCutOut'),
      uploadLayers(device),
      compileReduction(device),
    ]);
  return { encodeInput, convolve, decodeOutput, measureCells, markPixels, findNoise, finishCutOut, layers };
}

/** Calling this early lets the kernels compile while the picture renders. */
export function loadNetwork(device: Device): Promise<Network> {
  const network = networks.get(device) ?? load(device);
  networks.set(device, network);
  return network;
}
