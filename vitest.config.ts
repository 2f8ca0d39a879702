import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';

const files = globSync('test/**/*.test.ts');
/** It mocks a module, or measures a child's peak memory, which starts from its parent's. */
const needsOwnProcess = (file: string): boolean => /vi\.mock\(|maxRSS/.test(readFileSync(file, 'utf8'));

export default defineConfig({
  test: {
    // Loading the source afresh takes seconds, so most files share a process.
    projects: [
      {
        extends: true,
        test: { name: 'shared', include: files.filter((file) => !needsOwnProcess(file)), isolate: false },
      },
      { extends: true, test: { name: 'alone', include: files.filter(needsOwnProcess) } },
    ],
    setupFiles: 'test/support/setup.ts',
    // Software Vulkan spends longer optimising the tests' kernels than running them.
    env: { SPLITRAY_VALIDATE_WEBGPU: '1', GALLIVM_PERF: 'nopt' },
    // Vitest would leave one core idle, which is half of a small machine.
    maxWorkers: '100%',
    // Software Vulkan compiles the larger kernels slowly.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
