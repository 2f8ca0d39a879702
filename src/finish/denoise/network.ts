// The network's kernels and weights, made once for each device.
import type { Device, DeviceBuffer, Kernel } from '../../devices/device.ts';
import convolveProgram from '../../kernels/generated/programs/convolve.ts';
import cutOutProgram from '../../kernels/generated/programs/cut_out.ts';
import transferProgram from '../../kernels/generated/programs/transfer.ts';
import { readWeights } from '../../platform/index.ts';
import { compileReduction } from '../../render/reduce.ts';
import { convolutionFor, groupsOf } from './convolution.ts';
import { readTensors } from './tza.ts';
import { INPUT_SLOT, STEPS } from './unet.ts';

export interface Network {
  encodeInput: Kernel;
  convolve: Kernel;
  decodeOutput: Kernel;
  measureCells: Kernel;
  markPixels: Kernel;
  findNoise: Kernel;
  finishCutOut: Kernel;
  /** One for each of `STEPS`. */
  layers: { weights: DeviceBuffer; resultGroups: number }[];
}

const WEIGHTS_FILE = 'rt_hdr_alb_nrm.tza';
const INPUT_LANES = [0, 1, 2, 4, 5, 6, 8, 9, 10];
export const INPUT_GROUPS = 3;

const networks = new WeakMap<Device, Promise<Network>>();

async function uploadLayers(device: Device): Promise<Network['layers']> {
  const tensors = readTensors(await readWeights(WEIGHTS_FILE));
  return STEPS.map(({ name, skip }, index) => {
    const [filters, biases] = [tensors.get(`${name}.weight`), tensors.get(`${name}.bias`)];
    if (!filters || !biases) throw new Error(`${WEIGHTS_FILE} has no layer ${name}`);
    const [outputs, inputs] = filters.shape;
    const padded = index === 0 || skip === INPUT_SLOT ? INPUT_LANES : [];
    const dense = inputs - padded.length;
    const inputLanes = [...Array(dense).keys(), ...padded.map((lane) => dense + lane)];
    const packed = convolutionFor(device).pack({ biases: biases.values, taps: filters.values, inputLanes });
    const weights = device.createBuffer("the denoiser's weights", packed.byteLength);
    device.write(weights, 0, packed);
    return { weights, resultGroups: groupsOf(outputs) };
  });
}

async function load(device: Device): Promise<Network> {
  const [convolve, encodeInput, decodeOutput, measureCells, markPixels, findNoise, finishCutOut, layers] =
    await Promise.all([
      device.compile(convolveProgram, 'convolve'),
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
