// The viewer's camera and settings, judged by the plans that they give.
import { expect, test } from 'vitest';
import { checkJob } from '../../src/job/check.ts';
import { sceneBounds } from '../../src/scene/bounds.ts';
import { projectedEdges } from '../../src/scene/projection.ts';
import { describeCamera } from '../../src/session/renderer/cameras.ts';
import { centeredOn, depthOf, orbited, panned, zoomed } from '../../src/viewer/camera.ts';
import { exportJob } from '../../src/viewer/job-export.ts';
import { LiveJob } from '../../src/viewer/live-job.ts';
import { resized } from '../../src/viewer/progressive.ts';
import { box, Gltf } from '../support/gltf.ts';
import { plainPlanOf } from '../support/posed.ts';

const STAGE = { width: 300, height: 200 };
const POINT = [0.5, 0.25, 1];

const gltf = new Gltf();
gltf.node({ mesh: gltf.mesh(box([1, 2, 3])) });
const lens = (camera) => gltf.add('cameras', camera);
const perspective = { type: 'perspective', perspective: { yfov: 0.6, znear: 0.1 } };
gltf.node({ name: 'leaning', camera: lens(perspective), translation: [1, 0, 6], rotation: [0, 0, 0.6, 0.8] });
const orthographic = { type: 'orthographic', orthographic: { xmag: 2, ymag: 2, znear: 0, zfar: 99 } };
gltf.node({ name: 'above', camera: lens(orthographic), translation: [0, 5, 0], rotation: [-1, 0, 0, 1] });
const model = await gltf.read();
const info = { cameras: model.cameras, lamps: [], bounds: sceneBounds(model.pose()) };

function plan(settings, of = model) {
  const job = checkJob(JSON.parse(JSON.stringify({ scene: 'box', ...settings })));
  return plainPlanOf(job, of, () => {}).shots[0].prepare();
}

/** Where the point falls, in shares of the picture. */
function placeOf(settings) {
  const { left, right, top, bottom } = projectedEdges([POINT], plan(settings).camera, settings);
  return [(left + right) / 2 / settings.width, (top + bottom) / 2 / settings.height];
}

function liveJobOf(fields) {
  const live = new LiveJob(info, fields, false);
  const draft = resized(live.settings(STAGE), { width: 60, height: 40 });
  live.see({ ...draft, exposure: 0, camera: describeCamera(plan(draft).camera, draft) }, STAGE);
  return live;
}

const near = (values) => values.map((value) => expect.closeTo(value, 4));

test.each([
  { camera: 'auto' },
  { orbit: [140, 35], environment: { rotation: 10 } },
  { gltfCamera: 0 },
  { gltfCamera: 1 },
  { camera: { position: [3, 1, 4], fx: 250, fy: 270, cx: 120, cy: 90 } },
])('taking hold of the camera changes nothing, and it follows the hand: %j', (fields) => {
  const live = liveJobOf(fields);
  const before = live.settings(STAGE);
  live.move((camera) => camera);
  const held = live.settings(STAGE);
  expect(placeOf(held)).toEqual(near(placeOf(before)));
  expect(plan(held).lit.environment.rotationRadians).toBeCloseTo(plan(before).lit.environment.rotationRadians);
  expect(plan(held).lit.ground).toEqual(plan(before).lit.ground);

  live.move((camera) => centeredOn(camera, POINT));
  const [x, y] = placeOf(live.settings(STAGE));
  live.move((camera, size) => zoomed(orbited(camera, 50, -20), 0.7, size));
  expect(placeOf(live.settings(STAGE))).toEqual(near([x, y]));
  live.move((camera) => panned(camera, 0, 0.25, STAGE));
  expect(placeOf(live.settings(STAGE))).toEqual(near([x, y + 0.25]));
});

test("a frame's camera is a job's camera, in a left-handed scene too", () => {
  const mirror = { ...model, asset: { ...model.asset, isMirrored: true } };
  const { camera } = plan({ ...STAGE, orbit: [70, 20] }, mirror);
  const again = plan({ ...STAGE, camera: describeCamera(camera, STAGE) }, mirror).camera;
  expect(again.worldFromCamera).toEqual(near(camera.worldFromCamera));
});

test('no run of moves gives a camera that a job refuses', () => {
  const live = liveJobOf({ camera: 'auto' });
  for (const factor of [1e-30, 1e30]) {
    live.move((camera, size) => zoomed(orbited(camera, 1e4, 500 * Math.log(factor)), factor, size));
    expect(plan(live.settings(STAGE)).camera.worldFromCamera.every(Number.isFinite)).toBe(true);
  }
});

test('the point in focus stays sharp as the camera moves, until the background is clicked', () => {
  const live = liveJobOf({ camera: 'auto' });
  live.focusOn({ position: POINT });
  live.move((camera, size) => zoomed(orbited(camera, 70, 10), 2, size));
  expect(plan(live.settings(STAGE)).camera.lens.focusDistance).toBeCloseTo(depthOf(live.camera, POINT), 3);
  live.focusOn(undefined);
  expect(plan(live.settings(STAGE)).camera.lens).toBeUndefined();
});

test("a model's name stays text in the job, and stays out of the command", () => {
  const name = '-$(a) "b"; {view}[\n1]é.glb';
  const { text, command } = exportJob(
    { orbit: [1, 2] },
    { model: { name, path: name, source: { files: {} }, fields: { scene: name } } },
  );
  expect(JSON.parse(text)).toEqual({ version: 1, scene: name, orbit: [1, 2] });
  expect(command).toBe('splitray render a-b-view-1-é.job.json -o a-b-view-1-é-render.png');
});
