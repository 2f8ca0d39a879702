import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';

const files = globSync('test/**/*.test.ts');
const mocksModules = (file: string): boolean => readFileSync(file, 'utf8').includes('vi.mock(');

export default defineConfig({
  test: {
    // Loading the source afresh takes seconds, so only the files that mock a module get a process of their own.
    projects: [
      { extends: true, test: { name: 'shared', include: files.filter((file) => !mocksModules(file)), isolate: false } },
      { extends: true, test: { name: 'mocked', include: files.filter(mocksModules) } },
    ],
    // Software Vulkan spends longer optimising the tests' kernels than running them.
    env: { SPLITRAY_VALIDATE_WEBGPU: '1', GALLIVM_PERF: 'nopt' },
    // Vitest would leave one core idle, which is half of a small machine.
    maxWorkers: '100%',
    // Software Vulkan compiles the larger kernels slowly.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
