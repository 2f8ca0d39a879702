import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Software Vulkan spends longer optimising the tests' kernels than running them.
    env: { SPLITRAY_VALIDATE_WEBGPU: '1', GALLIVM_PERF: 'nopt' },
    // Vitest would leave one core idle, which is half of a small machine.
    maxWorkers: '100%',
    // Software Vulkan compiles the larger kernels slowly.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
