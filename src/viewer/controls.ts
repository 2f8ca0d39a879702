// The side panel's controls. Each shows one thing of the shot, and sets it.

import type { PassName } from '../job/passes.ts';
import type { PictureSettings } from '../session/renderer-types.ts';
import { byId, element } from './dom.ts';
import type { Light, Shot } from './shot.ts';
import type { Viewer } from './viewer.ts';

type Choices = [value: string, label: string][];

interface Control<Value> {
  /** Undefined hides the control. */
  get(shot: Shot, viewer: Viewer): Value | undefined;
  set(shot: Shot, value: Value, viewer: Viewer): void;
}

interface Menu extends Control<string> {
  /** A value that a job brought, and that is not among these, is added as it is. */
  choices(shot: Shot, viewer: Viewer): Choices;
}

interface Slider extends Control<number> {
  range(shot: Shot): [least: number, most: number];
  label(value: number): string;
}

const EXPOSURE_REACH_STOPS = 6;

const named = (labels: Record<string, string>): Choices => Object.entries(labels);
const listed = (values: unknown[]): Choices => values.map((value) => [String(value), String(value)]);
const RIGS = named({ studio: 'Studio', soft: 'Soft', dramatic: 'Dramatic', daylight: 'Daylight', sunset: 'Sunset' });

function setEnvironment(shot: Shot, fields: PictureSettings['environment']): void {
  shot.fields.environment = { ...shot.fields.environment, ...fields };
}

const hasSky = ({ light, scene }: Shot): boolean => light !== 'own' || scene.hasEnvironment;

function cameraChoice({ fields, scene, isPlaced }: Shot): string {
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
  camera: {
    choices: ({ scene }) => [['framed', 'Whole model'], ...Object.entries(scene.cameras)],
    get: cameraChoice,
    set: (shot, value) => shot.useCamera(value === 'framed' ? undefined : Number(value)),
  },
  light: {
    choices: ({ hasOwnLight }, { held }) => [
      ...(held.environment ? named({ map: held.environment.name }) : []),
      ...(hasOwnLight ? named({ own: "The scene's own" }) : []),
      ...RIGS,
    ],
    get: ({ light }) => light,
    set: (shot, value) => shot.setLight(value as Light),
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
      } satisfies Record<PassName | '', string>),
    get: ({ pass }) => pass ?? '',
    set: (shot, value) => Object.assign(shot, { pass: value || undefined }),
  },
  size: {
    choices: () => [
      ['', 'Fill the window'],
      ...listed(['512 × 512', '1024 × 1024', '1080 × 1350', '1920 × 1080', '2048 × 2048', '3840 × 2160']),
    ],
    get: ({ fields: { width, height } }) => (width ? `${width} × ${height}` : ''),
    set(shot, value, { stage }) {
      const [width, height] = value.split(' × ').map(Number);
      shot.setSize(value ? { width, height } : undefined, stage);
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
    set: (shot, fov) => shot.setLens({ fov }),
  },
  aperture: {
    range: () => [0, 0.1],
    label: (share) => (share > 0 ? `${(100 * share).toFixed(1)}%` : 'Off'),
    get: ({ aperture }) => aperture,
    set: (shot, share) => shot.setAperture(share),
  },
  intensity: {
    range: () => [0, 4],
    label: (factor) => `× ${factor.toFixed(2)}`,
    get: (shot) =>
      hasSky(shot) || shot.fields.environment?.color ? (shot.fields.environment?.intensity ?? 1) : undefined,
    set: (shot, intensity) => setEnvironment(shot, { intensity }),
  },
  rotation: {
    range: () => [-180, 180],
    label: (angle) => `${Math.round(angle)}°`,
    get: (shot) => (hasSky(shot) ? (shot.fields.environment?.rotation ?? 0) : undefined),
    set: (shot, rotation) => setEnvironment(shot, { rotation }),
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
  const updates: ((shot: Shot) => void)[] = [];
  function bind<Value, Input extends HTMLElement>(
    id: string,
    { get, set }: Control<Value>,
    read: (input: Input) => Value,
    show: (input: Input, value: Value, shot: Shot) => void,
  ): void {
    const input = byId<Input>(id);
    input.addEventListener('input', () => viewer.change((shot) => set(shot, read(input), viewer)));
    updates.push((shot) => {
      const value = get(shot, viewer);
      (input.closest('.row') as HTMLElement).hidden = value === undefined;
      if (value !== undefined) show(input, value, shot);
    });
  }
  for (const [id, menu] of Object.entries(MENUS)) {
    const show = (select: HTMLSelectElement, value: string, shot: Shot): void =>
      showMenu(select, menu.choices(shot, viewer), value);
    bind(id, menu, ({ value }) => value, show);
  }
  for (const [id, slider] of Object.entries(SLIDERS)) {
    const show = (input: HTMLInputElement, value: number, shot: Shot): void =>
      showSlider(input, slider.range(shot), slider.label(value), value);
    bind(id, slider, ({ valueAsNumber }) => valueAsNumber, show);
  }
  for (const [id, control] of Object.entries(SWITCHES)) {
    const show = (input: HTMLInputElement, checked: boolean): void => void Object.assign(input, { checked });
    bind(id, control, ({ checked }) => checked, show);
  }
  return () => {
    const { shot } = viewer;
    if (!shot) return;
    for (const update of updates) update(shot);
  };
}
