// What motion blur costs, the memory of a large point cloud, and the speed of hair.
import type { Device } from '../src/devices/device.ts';
import type { SceneOptions } from '../src/pack/scene-store.ts';
import { Tracer, type TraceSettings } from '../src/render/tracer.ts';
import { createMaterial, type Material } from '../src/scene/material.ts';
import { compose, identity, lookAt, multiply } from '../src/scene/matrix.ts';
import type { Camera, Instance, Mesh, Scene } from '../src/scene/scene.ts';
import { counting, pointCloud, strandGeometry } from '../src/scene/strands.ts';
import type { Geometry } from '../src/scene/vertices.ts';
import { exposedScene } from '../src/stage/shutter.ts';
import { yard } from './scenes.ts';

const OPTIONS: SceneOptions = { environment: { tint: [0.3, 0.4, 0.6], rotationRadians: 0 }, backfaces: 'show' };
const GOLDEN_RADIANS = Math.PI * (3 - Math.sqrt(5));

interface Measured {
  /** On the CPU, for each second of all the process's threads, which varies less than the clock on a busy machine. */
  pathsPerSecond: number;
  packSeconds: number;
  geometryBytes: number;
}

const isFast = ({ info }: Device): boolean => info.kind === 'gpu' && !info.software;

/** The best of several runs of each. They take turns, so that a machine whose speed drifts favours none. */
async function measure(
  device: Device,
  scenes: Scene[],
  camera: Camera,
  samples = isFast(device) ? 64 : 4,
): Promise<Measured[]> {
  const [width, height, rounds] = isFast(device) ? [1920, 1080, 5] : [256, 144, Math.max(5, 100 / samples)];
  const settings: TraceSettings = {
    ...{ camera, width, height, samples, seed: 0, maxBounces: 8 },
    ...{ filter: 'box', clamp: 0, noiseThreshold: 0, transparent: false },
  };
  const tracers = scenes.map(() => new Tracer(device));
  const results: Measured[] = [];
  for (const [at, tracer] of tracers.entries()) {
    const start = performance.now();
    await tracer.setScene(scenes[at], OPTIONS);
    const bytes = tracer.sceneStats?.bytes ?? {};
    results.push({
      pathsPerSecond: 0,
      packSeconds: (performance.now() - start) / 1000,
      geometryBytes: bytes.geometry + bytes.bvh,
    });
  }
  for (let round = 0; round < rounds; round++) {
    for (const [at, tracer] of tracers.entries()) {
      const before = process.cpuUsage();
      const { stats } = await tracer.trace(settings, { onTile: async () => {} });
      const rate =
        device.info.kind === 'cpu' ? (1e6 * stats.paths) / process.cpuUsage(before).user : stats.pathsPerSecond;
      results[at].pathsPerSecond = Math.max(results[at].pathsPerSecond, rate);
    }
  }
  for (const tracer of tracers) tracer.dispose();
  return results;
}

const describe = ({ info }: Device, { pathsPerSecond, packSeconds }: Measured): string =>
  `${(pathsPerSecond / 1e6).toFixed(3)} million paths/s${info.kind === 'cpu' ? ' a core' : ''}, packed in ${packSeconds.toFixed(1)} s`;

/** Its top swings by a quarter of its height. */
function swayed(mesh: Mesh, time: number): Mesh {
  const primitives = mesh.primitives.map((primitive) => {
    const positions = primitive.positions.slice();
    for (let at = 0; at < positions.length; at += 3)
      positions[at] += (0.3 * Math.sin(1.5 * time) * (positions[at + 1] + 0.4) ** 2) / 0.96;
    return { ...primitive, positions };
  });
  return { ...mesh, primitives };
}

/** All the yard's balls move at once. */
export async function blurCost(device: Device): Promise<void> {
  const { scene, camera } = yard();
  const moving = (change: (ball: Instance) => Instance): Scene => ({
    ...scene,
    instances: scene.instances.map((instance) => (instance.name === 'ball' ? change(instance) : instance)),
  });
  const motions: Record<string, (time: number) => Scene> = {
    'rolling a quarter turn': (time) => {
      const half = (-Math.PI / 4) * time;
      const roll = compose([-0.8 * half, 0, 0], [0, 0, Math.sin(half), Math.cos(half)], [1, 1, 1]);
      return moving((ball) => ({ ...ball, worldFromObject: multiply(ball.worldFromObject, roll) }));
    },
    bending: (time) => {
      const bent = new Map<Mesh, Mesh>();
      return moving((ball) => ({
        ...ball,
        mesh: bent.set(ball.mesh, bent.get(ball.mesh) ?? swayed(ball.mesh, time)).get(ball.mesh) as Mesh,
      }));
    },
  };
  const exposed = Object.values(motions).map((poseAt) => exposedScene(poseAt, 0, 1));
  // A picture's first samples come in ranges too short to be traced phase by phase.
  for (const samples of isFast(device) ? [64] : [64, 4]) {
    const [still, ...blurred] = await measure(device, [scene, ...exposed], camera, samples);
    console.log(`still, ${samples} samples: ${describe(device, still)}`);
    for (const [at, name] of Object.keys(motions).entries()) {
      const cost = still.pathsPerSecond / blurred[at].pathsPerSecond;
      console.log(`${name}: ${describe(device, blurred[at])}, ${cost.toFixed(2)}x the time`);
    }
  }
}

/** Under a sun and a plain sky, filling the picture's height. */
function exhibit(geometry: Geometry, material: Partial<Material>): [Scene[], Camera] {
  const scene: Scene = {
    file: 'bench',
    instances: [
      { id: 0, name: '', mesh: { name: '', primitives: [{ ...geometry, material: 0 }] }, worldFromObject: identity() },
    ],
    materials: [createMaterial(material)],
    lamps: [
      { type: 'directional', name: '', color: [1, 1, 1], directionWorld: [-0.48, -0.64, -0.6], illuminanceLux: 3 },
    ],
  };
  return [
    [scene],
    { worldFromCamera: lookAt([0, 0, 5], [0, 0, 0]), projection: { type: 'perspective', fovYRadians: 0.6 } },
  ];
}

/** The unit vector of that number, of `count` that are spread evenly. */
function onSphere(index: number, count: number): number[] {
  const y = 1 - (2 * index + 1) / count;
  const ring = Math.sqrt(1 - y * y);
  return [ring * Math.cos(GOLDEN_RADIANS * index), y, ring * Math.sin(GOLDEN_RADIANS * index)];
}

export async function largeCloud(device: Device, count = 10_000_000): Promise<void> {
  const [positions, colors] = [new Float32Array(3 * count), new Float32Array(4 * count).fill(0.7)];
  for (let point = 0; point < count; point++) {
    const [x, y, z] = onSphere(point, count);
    const radius = 1.3 + 0.1 * Math.sin(9 * x) * Math.sin(11 * y);
    positions[3 * point] = radius * x;
    positions[3 * point + 1] = radius * y;
    positions[3 * point + 2] = radius * z;
  }
  const [measured] = await measure(
    device,
    ...exhibit(pointCloud({ positions, colors }, 4 / Math.sqrt(count)), { metallic: 0 }),
  );
  console.log(
    `${count} coloured points: ${(measured.geometryBytes / count).toFixed(1)} bytes each, ${describe(device, measured)}`,
  );
}

/** bench/hair-cycles.py makes the same for Blender. */
export function furBall(count = 100_000): Geometry {
  const [positions, radius] = [new Float32Array(12 * count), new Float32Array(4 * count)];
  for (let hair = 0; hair < count; hair++) {
    const root = onSphere(hair, count);
    for (let control = 0; control < 4; control++) {
      const t = control / 3;
      const curl = (axis: number): number =>
        0.08 * t * t * Math.sin((axis + 1.7) * hair) - (axis === 1 ? 0.25 * t * t : 0);
      positions.set(
        root.map((value, axis) => value * (0.8 + 0.6 * t) + curl(axis)),
        12 * hair + 3 * control,
      );
      radius[4 * hair + control] = 0.0015 - 0.001 * t;
    }
  }
  return strandGeometry({ positions }, { type: 'curves', indices: counting(count).map((hair) => 4 * hair), radius });
}

export async function hairSpeed(device: Device): Promise<void> {
  const [measured] = await measure(device, ...exhibit(furBall(), { ior: 1.55, hair: { eumelanin: 0.8 } }));
  console.log(`100,000 hairs: ${describe(device, measured)}, ${Math.round(measured.geometryBytes / 2 ** 20)} MiB`);
}
