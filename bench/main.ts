// npm run bench -- [--device gpu|cpu] [threads] [triangles] [picture] [reductions] [graphs [--mtlx FILE]] [megakernel] [blur] [points] [hair]
//                  [race [--blender PROGRAM] [--scene NAME] [--size WxH] [--samples N] [--seconds S]]
import { parseArgs } from 'node:util';
import { openDevice } from '../src/devices/open.ts';
import { blurCost, hairSpeed, largeCloud } from './effects.ts';
import { graphCosts } from './graphs.ts';
import { raceCycles } from './race.ts';
import { reductions } from './reductions.ts';
import { largePicture, largeScenes } from './sizes.ts';
import { threadScaling, wavefrontAgainstMegakernel } from './tracing.ts';

const { values, positionals } = parseArgs({
  options: {
    device: { type: 'string' },
    mtlx: { type: 'string', multiple: true },
    blender: { type: 'string' },
    scene: { type: 'string', multiple: true },
    size: { type: 'string' },
    samples: { type: 'string' },
    seconds: { type: 'string' },
  },
  allowPositionals: true,
});
const device = await openDevice({
  device: values.device === 'gpu' || values.device === 'cpu' ? values.device : 'auto',
});
const benchmarks: Record<string, () => Promise<void>> = {
  threads: threadScaling,
  triangles: () => largeScenes(device.info.kind),
  picture: () => largePicture(device.info.kind),
  reductions: () => reductions(device),
  graphs: () => graphCosts(device, values.mtlx),
  megakernel: () => wavefrontAgainstMegakernel(device),
  blur: () => blurCost(device),
  points: () => largeCloud(device),
  hair: () => hairSpeed(device),
  race: () => raceCycles(device.info.kind, values),
};

console.log(device.info.name);
for (const name of positionals.length > 0 ? positionals : Object.keys(benchmarks)) {
  if (!(name in benchmarks)) throw new Error(`${name} is not one of ${Object.keys(benchmarks).join(', ')}`);
  console.log(`\n${name}`);
  await benchmarks[name]();
}
device.dispose();
