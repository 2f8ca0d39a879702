// One file, so that all the scenes share their compiled kernels.
import { describe } from 'vitest';
import { eachTracer } from '../support/render.ts';
import { geometryTests } from './geometry.ts';
import { lightTests } from './light.ts';
import { surfaceTests } from './surfaces.ts';

eachTracer('pictures', (shoot) => {
  describe('geometry', () => geometryTests(shoot));
  describe('surfaces', () => surfaceTests(shoot));
  describe('light', () => lightTests(shoot));
});
