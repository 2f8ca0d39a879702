// One layer of the denoising network: upsample, concatenate, convolve, rectify and pool.
import package::denoise::direct::{DIRECT_THREADS, convolveDirect};
import package::denoise::winograd::convolveWinograd;

@if(CPU)
@compute @workgroup_size(1)
fn convolve(@builtin(workgroup_id) cell: vec3u) {
  convolveWinograd(vec2i(cell.xy));
}

@if(!CPU)
@compute @workgroup_size(DIRECT_THREADS)
fn convolve(@builtin(workgroup_id) cell: vec3u, @builtin(local_invocation_index) thread: u32) {
  convolveDirect(vec2i(cell.xy), i32(thread));
}
