// The side panel's controls. Each shows one thing of the live job, and sets it.

import type { PassName, PictureSettings } from 'splitray';
import { byId, element } from './dom.ts';
import type { Light, LiveJob } from './live-job.ts';
import type { Viewer } from './viewer.ts';

type Choices = [value: string, label: string][];

interface Control<Value> {
  /** Undefined hides the control. */
  get(live: LiveJob, viewer: Viewer): Value | undefined;
  set(live: LiveJob, value: Value, viewer: Viewer): void;
}

interface Menu extends Control<string> {
  /** A value that a job brought, and that is not among these, is added as it is. */
  choices(live: LiveJob, viewer: Viewer): Choices;
}

interface Slider extends Control<number> {
  range(live: LiveJob): [least: number, most: number];
  label(value: number): string;
}

const EXPOSURE_REACH_STOPS = 6;

const named = (labels: Record<string, string>): Choices => Object.entries(labels);
const listed = (values: unknown[]): Choices => values.map((value) => [String(value), String(value)]);
const RIGS = named({ studio: 'Studio', soft: 'Soft', dramatic: 'Dramatic', daylight: 'Daylight', sunset: 'Sunset' });

function setEnvironment(live: LiveJob, fields: PictureSettings['environment']): void {
  live.fields.environment = { ...live.fields.environment, ...fields };
}

const hasSky = ({ light, scene }: LiveJob): boolean => light !== 'own' || scene.hasEnvironment;

/** A clip goes by its name where that tells it from the others, or else by its position. */
function clipsOf(names: string[]): Choices {
  const isOwn = (name: string): boolean => name !== '' && names.indexOf(name) === names.lastIndexOf(name);
  return names.map((name, at) => (isOwn(name) ? [name, name] : [String(at), `${name || 'Clip'} (${at})`]));
}

function cameraChoice({ fields, scene, isPlaced }: LiveJob): string {
  const { camera, gltfCamera, orbit, fill } = fields;
  const isSet = typeof camera === 'object' && (camera.position || camera.pose || camera.target);
  if (isPlaced || isSet) return 'Your own';
  if (scene.cameras.length === 0 || camera === 'auto' || orbit || fill) return 'framed';
  return String(typeof gltfCamera === 'string' ? scene.cameras.indexOf(gltfCamera) : (gltfCamera ?? 0));
}

const MENUS: Record<string, Menu> = {
  up: {
    choices: () => named({ y: 'Y', z: 'Z' }),
    get: (_, { held }) => held.reading?.up ?? 'y',
    set: (_, up, viewer) => viewer.reread({ up: up === 'z' ? up : undefined }),
  },
  variant: {
    choices: ({ scene }) => [['', 'Default'], ...listed(scene.variants)],
    get: ({ scene, fields }) => (scene.variants.length > 0 ? (fields.variant ?? '') : undefined),
    set: ({ fields }, value) => Object.assign(fields, { variant: value || undefined }),
  },
  animation: {
    choices: ({ scene }) => [['', 'All at once'], ...clipsOf(scene.animations)],
    get: ({ scene, fields }) => (scene.animations.length > 1 ? String(fields.animation ?? '') : undefined),
    set: ({ fields }, value) => Object.assign(fields, { animation: value || undefined }),
  },
  camera: {
    choices: ({ scene }) => [['framed', 'Whole model'], ...Object.entries(scene.cameras)],
    get: cameraChoice,
    set: (live, value) => live.useCamera(value === 'framed' ? undefined : Number(value)),
  },
  light: {
    choices: ({ hasOwnLight }, { held }) => [
      ...(held.environment ? named({ map: held.environment.name }) : []),
      ...(hasOwnLight ? named({ own: "The scene's own" }) : []),
      ...RIGS,
    ],
    get: ({ light }) => light,
    set: (live, value) => live.setLight(value as Light),
  },
  background: {
    choices: () =>
      named({ environment: 'Environment', white: 'White', '#1c1d21': 'Charcoal', transparent: 'Transparent' }),
    get: ({ background }) => String(background),
    set: ({ fields }, background) => Object.assign(fields, { background }),
  },
  'tone-map': {
    choices: () =>
      named({ neutral: 'Neutral', agx: 'AgX', aces: 'ACES', reinhard: 'Reinhard', cineon: 'Cineon', none: 'None' }),
    get: ({ fields }) => fields.toneMap ?? 'neutral',
    set: ({ fields }, toneMap) => Object.assign(fields, { toneMap }),
  },
  pass: {
    choices: () =>
      named({
        '': 'Picture',
        albedo: 'Albedo',
        normal: 'Normal',
        cameraNormal: 'Camera normal',
        depth: 'Depth',
        distance: 'Distance',
        position: 'Position',
        uv: 'UV',
        alpha: 'Alpha',
        roughness: 'Roughness',
        metallic: 'Metallic',
        objectId: 'Object id',
        materialId: 'Material id',
      } satisfies Record<Exclude<PassName, 'flow'> | '', string>),
    get: ({ pass }) => pass ?? '',
    set: (live, value) => Object.assign(live, { pass: value || undefined }),
  },
  size: {
    choices: () => [
      ['', 'Fill the window'],
      ...listed(['512 × 512', '1024 × 1024', '1080 × 1350', '1920 × 1080', '2048 × 2048', '3840 × 2160']),
    ],
    get: ({ fields: { width, height } }) => (width ? `${width} × ${height}` : ''),
    set(live, value, { stage }) {
      const [width, height] = value.split(' × ').map(Number);
      live.setSize(value ? { width, height } : undefined, stage);
    },
  },
  samples: {
    choices: () => listed([4, 16, 64, 256, 1024, 4096]),
    get: ({ fields }) => String(fields.samples ?? `For ${fields.timeLimit} s`),
    set: ({ fields }, value) => Object.assign(fields, { samples: Number(value), timeLimit: undefined }),
  },
};

const SLIDERS: Record<string, Slider> = {
  time: {
    range: ({ scene }) => [0, scene.durationSeconds],
    label: (seconds) => `${seconds.toFixed(2)} s`,
    get: ({ scene, fields }) => (scene.durationSeconds > 0 ? (fields.time ?? 0) : undefined),
    set: ({ fields }, time) => Object.assign(fields, { time }),
  },
  fov: {
    range: () => [5, 100],
    label: (fov) => `${Math.round(fov)}°`,
    get: ({ camera }) => (camera ? camera.fov : 30),
    set: (live, fov) => live.setFov(fov),
  },
  aperture: {
    range: () => [0, 0.1],
    label: (share) => (share > 0 ? `${(100 * share).toFixed(1)}%` : 'Off'),
    get: ({ aperture }) => aperture,
    set: (live, share) => live.setAperture(share),
  },
  intensity: {
    range: () => [0, 4],
    label: (factor) => `× ${factor.toFixed(2)}`,
    get: (live) =>
      hasSky(live) || live.fields.environment?.color ? (live.fields.environment?.intensity ?? 1) : undefined,
    set: (live, intensity) => setEnvironment(live, { intensity }),
  },
  rotation: {
    range: () => [-180, 180],
    label: (angle) => `${Math.round(angle)}°`,
    get: (live) => (hasSky(live) ? (live.fields.environment?.rotation ?? 0) : undefined),
    set: (live, rotation) => setEnvironment(live, { rotation }),
  },
  exposure: {
    range: ({ baseStops }) => [
      Math.round(baseStops) - EXPOSURE_REACH_STOPS,
      Math.round(baseStops) + EXPOSURE_REACH_STOPS,
    ],
    label: (stops) => `${stops < 0 ? '−' : '+'}${Math.abs(stops).toFixed(1)}`,
    get: ({ fields, baseStops }) => (typeof fields.exposure === 'number' ? fields.exposure : baseStops),
    set: ({ fields }, exposure) => Object.assign(fields, { exposure }),
  },
};

const SWITCHES: Record<string, Control<boolean>> = {
  ground: {
    get: ({ ground }) => ground === 'shadow',
    set: ({ fields }, isOn) => Object.assign(fields, { ground: isOn ? 'shadow' : 'none' }),
  },
  denoise: {
    get: ({ fields }) => fields.denoise ?? true,
    set: ({ fields }, denoise) => Object.assign(fields, { denoise }),
  },
};

function showMenu(select: HTMLSelectElement, choices: Choices, value: string): void {
  const all = choices.some(([choice]) => choice === value) ? choices : [...choices, [value, value]];
  // An open menu would close if its options were replaced.
  if (select.dataset.choices !== JSON.stringify(all)) {
    select.replaceChildren(...all.map(([choice, label]) => element('option', { value: choice }, label)));
    select.dataset.choices = JSON.stringify(all);
  }
  if (select.value !== value) select.value = value;
}

function showSlider(input: HTMLInputElement, [least, most]: number[], label: string, value: number): void {
  Object.assign(input, { min: least, max: most, value, ariaValueText: label });
  (input.nextElementSibling as HTMLElement).textContent = label;
}

/** Gives the function that brings the controls up to date. */
export function addControls(viewer: Viewer): () => void {
  const updates: ((live: LiveJob) => void)[] = [];
  function bind<Value, Input extends HTMLElement>(
    id: string,
    { get, set }: Control<Value>,
    read: (input: Input) => Value,
    show: (input: Input, value: Value, live: LiveJob) => void,
  ): void {
    const input = byId<Input>(id);
    input.addEventListener('input', () => viewer.change((live) => set(live, read(input), viewer)));
    updates.push((live) => {
      const value = get(live, viewer);
      (input.closest('.row') as HTMLElement).hidden = value === undefined;
      if (value !== undefined) show(input, value, live);
    });
  }
  for (const [id, menu] of Object.entries(MENUS)) {
    const show = (select: HTMLSelectElement, value: string, live: LiveJob): void =>
      showMenu(select, menu.choices(live, viewer), value);
    bind(id, menu, ({ value }) => value, show);
  }
  for (const [id, slider] of Object.entries(SLIDERS)) {
    const show = (input: HTMLInputElement, value: number, live: LiveJob): void =>
      showSlider(input, slider.range(live), slider.label(value), value);
    bind(id, slider, ({ valueAsNumber }) => valueAsNumber, show);
  }
  for (const [id, control] of Object.entries(SWITCHES)) {
    const show = (input: HTMLInputElement, checked: boolean): void => void Object.assign(input, { checked });
    bind(id, control, ({ checked }) => checked, show);
  }
  return () => {
    const { live } = viewer;
    if (!live) return;
    for (const update of updates) update(live);
  };
}
