// The integrator takes its rays from any source.
import { expect, test } from 'vitest';
import { testProgram } from '../support/kernels.ts';
import { eachTracer, expectNear, glow, Model, sized, square } from '../support/render.ts';

/** Each column of the picture has an origin in a buffer, and all share a direction and a weight. */
const PROBES = `
import package::film::sink::addToFilm;
import package::frame::flatIndex;
import package::geometry::ray::Ray;
import package::integrator::vacancy::{birthIn, requeue, startPath, vacancyAt};
import package::queues::queues::QUEUE_WORKGROUP;

@group(0) @binding(5) var<uniform> source: vec4f;
@group(0) @binding(20) var<storage, read> origins: array<vec4f>;

@compute @workgroup_size(QUEUE_WORKGROUP)
fn regenerate(
  @builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u, @builtin(local_invocation_index) local: u32
) {
  let vacancy = vacancyAt(flatIndex(id, groups, QUEUE_WORKGROUP));
  if (vacancy.exists) { addToFilm(vacancy.path); }
  if (vacancy.hasWork) {
    let birth = birthIn(vacancy);
    startPath(birth, Ray(origins[birth.pixel.x].xyz, source.xyz), vec3f(source.w));
  }
  requeue(vacancy, local);
}`;

eachTracer('a source of rays', (shoot, device) => {
  test('brings its own program, uniform and buffers', async () => {
    const lamps = new Model().put(square(), glow(2), sized(1, [-3, 0, 0])).put(square(), glow(6), sized(1, [3, 0, 0]));
    const origins = device().createBuffer('origins', 48);
    const source = {
      program: testProgram(PROBES),
      buffers: { origins },
      encode(_, { arrangement }) {
        device().write(
          origins,
          0,
          Float32Array.from([3, 0, -3].flatMap((x) => [x - arrangement.originWorld[0], 0.5, 1, 0])),
        );
        return new Uint32Array(Float32Array.of(0, 0, -1, 0.5).buffer);
      },
    };
    const picture = await shoot(lamps, { source, width: 3, height: 1, maxBounces: 0 });
    expectNear(picture.values(), [3, 0.5, 1], 1e-3);
    expect(picture.stats.paths).toBe(3 * picture.samples);
    origins.destroy();
  });
});
