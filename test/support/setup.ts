// Runs before every test file.
import { afterAll } from 'vitest';
import { cleanUps } from './clean-up.ts';

afterAll(async () => {
  for (const cleanUp of cleanUps) await cleanUp();
});
