// The host's side of `filters.wesl`.
import { type Device, type DeviceBuffer, groupsFor } from '../../devices/device.ts';
import { ArchivedLayer } from '../../kernels/generated/layouts.ts';
import program from '../../kernels/generated/programs/filters.ts';
import { encodeStruct } from '../../kernels/struct.ts';
import { convolutionFor, groupsOf } from './convolution.ts';

/** Where a layer's weights lie in their archive, in half floats. */
export interface Filters {
  firstBias: number;
  firstTap: number;
  outputs: number;
  inputs: number;
  /** The inputs after these come in threes, and each three has a group to itself. */
  denseInputs: number;
}

/** For each layer, the `layerWeights` of the device's convolution. */
export async function arrangeFilters(device: Device, halves: Uint8Array, layers: Filters[]): Promise<DeviceBuffer[]> {
  const { sliceGroups, terms } = convolutionFor(device);
  const kernel = await device.compile(program, 'arrangeFilters');
  const archive = device.createBuffer("the denoiser's archive", halves.length);
  device.write(archive, 0, halves.subarray(0, halves.length & -4));
  const launches = layers.map((layer) => {
    const outputGroups = Math.ceil(groupsOf(layer.outputs) / sliceGroups[0]) * sliceGroups[0];
    const inputLanes = 4 * groupsOf(layer.inputs + Math.floor((layer.inputs - layer.denseInputs) / 3));
    const archived = device.createBuffer('an archived layer', ArchivedLayer.bytes, { usage: 'uniform' });
    device.write(archived, 0, encodeStruct(ArchivedLayer, { ...layer, outputGroups, inputLanes }));
    const resultTensor = device.createBuffer("the denoiser's weights", 16 * outputGroups * (1 + terms * inputLanes));
    const groups = groupsFor(outputGroups * inputLanes, kernel.workgroupSize);
    return { kernel, buffers: { archive, archived, resultTensor }, groups };
  });
  await device.run(launches);
  for (const buffer of [archive, ...launches.map(({ buffers }) => buffers.archived)]) buffer.destroy();
  return launches.map(({ buffers }) => buffers.resultTensor);
}
