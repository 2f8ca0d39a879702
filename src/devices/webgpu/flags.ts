// WebGPU's flag values. Browsers have them as globals, which Dawn would have us install in Node.
export const BufferUsage = {
  MAP_READ: 0x1,
  COPY_SRC: 0x4,
  COPY_DST: 0x8,
  UNIFORM: 0x40,
  STORAGE: 0x80,
  INDIRECT: 0x100,
  QUERY_RESOLVE: 0x200,
} as const;

export const TextureUsage = { COPY_DST: 0x2, RENDER_ATTACHMENT: 0x10, TEXTURE_BINDING: 0x4 } as const;

export const MAP_MODE_READ = 0x1;
