// The texel store: one run of 32-bit words, which on a GPU may be larger than any storage buffer.
@if(CPU) @group(0) @binding(11) var<storage, read> texels: array<u32>;
@else @group(0) @binding(11) var texels: texture_2d_array<u32>;

@if(CPU)
fn fetchTexel(address: u32) -> u32 {
  return texels[address];
}
@else
fn fetchTexel(address: u32) -> u32 {
  return textureLoad(texels, vec2u(address & 4095u, (address >> 12u) & 4095u), address >> 24u, 0).x;
}
