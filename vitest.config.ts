import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    env: { SPLITRAY_VALIDATE_WEBGPU: '1' },
    // Software Vulkan compiles the larger kernels slowly.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
