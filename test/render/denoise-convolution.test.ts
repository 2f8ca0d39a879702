import { expect, test } from 'vitest';
import { convolutionFor, groupsOf, layerWords } from '../../src/finish/denoise/convolution.ts';
import { arrangeFilters } from '../../src/finish/denoise/filters.ts';
import { areaOf, heightOf, widthOf } from '../../src/finish/denoise/rect.ts';
import program from '../../src/kernels/generated/programs/convolve.ts';
import { halfBits } from '../../src/pack/encodings.ts';
import { eachDevice } from '../support/kernels.ts';
import { seededRandom } from './denoise-pictures.ts';

const rect = (left, top, right, bottom) => ({ left, top, right, bottom });

function valueAt(tensor, area, channel, x, y) {
  if (x < area.left || x >= area.right || y < area.top || y >= area.bottom) return 0;
  return tensor[4 * (((channel >> 2) * heightOf(area) + y - area.top) * widthOf(area) + x - area.left) + (channel & 3)];
}

function plainLoops(layer, { biases, taps, inputLanes }, source, skip) {
  const shift = Number(layer.upsample);
  const input = (lane, x, y) =>
    lane < 4 * layer.sourceGroups
      ? valueAt(source, layer.source, lane, x >> shift, y >> shift)
      : valueAt(skip, layer.skip, lane - 4 * layer.sourceGroups, x, y);
  const convolved = (output, x, y) => {
    let sum = biases[output];
    for (const [index, lane] of inputLanes.entries()) {
      for (let tap = 0; tap < 9; tap++) {
        const weight = taps[9 * (output * inputLanes.length + index) + tap];
        sum += weight * input(lane, x + (tap % 3) - 1, y + Math.floor(tap / 3) - 1);
      }
    }
    return Math.max(0, sum);
  };
  const pooled = (output, x, y) =>
    Math.max(...[0, 1, 2, 3].map((corner) => convolved(output, 2 * x + (corner & 1), 2 * y + (corner >> 1))));
  return layer.pool ? pooled : convolved;
}

const lanes = (count) => [...Array(count).keys()];
const cases = {
  'a plain layer at odd coordinates': { source: rect(4, 2, 41, 22), result: rect(3, 3, 43, 21), inputLanes: lanes(8) },
  'a pooling layer': { source: rect(0, 1, 38, 19), result: rect(1, 0, 19, 10), pool: true, inputLanes: lanes(4) },
  'an upsampling layer with a padded skip': {
    source: rect(2, 1, 20, 10),
    skip: rect(3, 4, 37, 19),
    result: rect(5, 3, 40, 20),
    inputLanes: [...lanes(8), 8, 9, 10, 12, 13, 14],
    skipGroups: 2,
  },
  'three channels of one pixel': {
    source: rect(0, 0, 1, 1),
    result: rect(0, 0, 1, 1),
    inputLanes: lanes(4),
    outputs: 3,
  },
  'the widest layer': { source: rect(0, 0, 5, 3), result: rect(0, 0, 5, 3), inputLanes: lanes(160), outputs: 112 },
};

eachDevice('the convolution', (device) => {
  test.each(Object.entries(cases))('matches plain loops for %s', async (_, shape) => {
    const { source, skip = source, result, inputLanes, outputs = 20, skipGroups = 0, pool = false } = shape;
    const random = seededRandom(1);
    const numbers = (length, scale = 1) => Float32Array.from({ length }, () => scale * (2 * random() - 1));
    const sourceGroups = groupsOf(inputLanes.at(-1) + 1) - skipGroups;
    const resultGroups = groupsOf(outputs);
    const layer = { source, skip, result, sourceGroups, skipGroups, resultGroups, upsample: skipGroups > 0, pool };
    const inputs = inputLanes.length;
    // Whole numbers of 2⁻¹¹ are half floats.
    const weights = (length, scale) => numbers(length, scale).map((value) => Math.round(2048 * value) / 2048);
    const filters = { biases: weights(outputs, 1), taps: weights(9 * outputs * inputs, inputs ** -0.5), inputLanes };
    const halves = Uint16Array.from(
      [...filters.biases, ...filters.taps, 0],
      (value) => halfBits(Math.abs(value)) | (value < 0 ? 0x8000 : 0),
    );
    const archived = { firstBias: 0, firstTap: outputs, outputs, inputs, denseInputs: inputs - 3 * skipGroups };
    const [layerWeights] = await arrangeFilters(device(), new Uint8Array(halves.buffer), [archived]);
    const convolution = convolutionFor(device());
    const contents = {
      layer: layerWords(layer),
      sourceTensor: numbers(4 * sourceGroups * areaOf(source)),
      skipTensor: numbers(4 * (skipGroups || 1) * areaOf(skip)),
      resultTensor: numbers(4 * resultGroups * areaOf(result)),
      wantedSums: new Int32Array(1),
    };
    const buffers = { layerWeights };
    for (const [name, data] of Object.entries(contents)) {
      buffers[name] = device().createBuffer(name, data.byteLength);
      device().write(buffers[name], 0, data);
    }
    const results = [];
    const planned = convolution.launchOf(layer);
    const cells = planned.groups[0] / Math.ceil(resultGroups / planned.sliceGroups);
    for (const SLICE_GROUPS of convolution.sliceGroups) {
      device().write(buffers.resultTensor, 0, contents.resultTensor);
      const kernel = await device().compile(program, 'convolve', { SLICE_GROUPS });
      const groups = [Math.round(cells * Math.ceil(resultGroups / SLICE_GROUPS)), planned.groups[1]];
      await device().run([{ kernel, buffers, groups }]);
      results.push(new Float32Array(await device().read(buffers.resultTensor)));
    }
    const [actual] = results;
    for (const other of results) expect(other).toEqual(actual);

    const expected = plainLoops(layer, filters, contents.sourceTensor, contents.skipTensor);
    let worst = 0;
    for (let output = 0; output < outputs; output++) {
      for (let y = result.top; y < result.bottom; y++) {
        for (let x = result.left; x < result.right; x++)
          worst = Math.max(worst, Math.abs(valueAt(actual, result, output, x, y) - expected(output, x, y)));
      }
    }
    expect(worst).toBeLessThan(5e-5);
  });
});
