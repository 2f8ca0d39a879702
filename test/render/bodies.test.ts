// Strands, motion, bindings and sections. They share one tracer, since software Vulkan is slow to compile each.
import { afterAll, beforeAll, describe, vi } from 'vitest';
import { Tracer } from '../../src/render/tracer.ts';
import { eachDevice } from '../support/kernels.ts';
import { shooter } from '../support/render.ts';
import { shareFeatures } from '../support/scenes.ts';
import { instanceTests } from './instances.ts';
import { keyTests, motionTests } from './motion.ts';
import { strandTests } from './strands.ts';

vi.mock('../../src/pack/bvh/trees.ts', { spy: true });

const GEOMETRY =
  'INSTANCES VERTEX_COLORS TANGENTS CULLING POINTS CURVES SHAPES BINDINGS SECTION MOTION MOVING_INSTANCES DEFORMING_TRIANGLES';
const LIGHT = 'SPECULAR HAIR UNLIT MOVING_LAMPS POINT_LAMPS DIRECTIONAL_LAMPS EMITTERS';

describe('keys', keyTests);

eachDevice('pictures of', (device, kind) => {
  let tracer;
  beforeAll(() => {
    shareFeatures(device(), `${`${GEOMETRY} ${LIGHT}`.replace(/\w+/g, 'HAS_$&')} SAMPLES_EMITTERS`);
    tracer = new Tracer(device());
  });
  afterAll(() => tracer?.dispose());
  const shoot = (scene, options) => shooter(device(), tracer)(scene, options);
  describe('strands', () => strandTests(shoot));
  describe('motion', () => motionTests(shoot));
  describe('instances and sections', () => instanceTests(shoot, device, kind));
});
