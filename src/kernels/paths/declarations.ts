// What the kernels share, declared once and by name. tools/kernel-declarations.ts turns each table into WGSL, and
// appends that to the module named above the table. `needs` lists `override` constants: without any of them set, the
// entry takes no memory, and kernels must not touch it.

export type MemberType = 'u32' | 'f32' | 'vec2u' | 'vec2f' | 'vec3u' | 'vec3f' | 'vec4u' | 'vec4f';

export interface Optional {
  needs?: readonly string[];
}

export interface PathField extends Optional {
  /** Four words at the most. */
  members: Readonly<Record<string, MemberType>>;
}

/**
 * paths/state.wesl. A field is 16 bytes of a path. `origin` gives `FIELD_ORIGIN` and `storeOrigin(path, origin,
 * receiverCode)`; its member `receiverCode` gives `loadReceiverCode(path)` and `setReceiverCode(path, value)`.
 * A field holds what the slot's last path left there, until `startPath` or a kernel stores to it.
 */
export const PATH_STATE: Readonly<Record<string, PathField>> = {
  origin: { members: { origin: 'vec3f', receiverCode: 'u32' } },
  // The bounce count and the PATH_ flags.
  direction: { members: { direction: 'vec3f', flags: 'u32' } },
  // The density with which the ray was chosen is 0 for a delta lobe.
  throughput: { members: { throughput: 'vec3f', rayPdf: 'f32' } },
  radiance: { members: { radiance: 'vec3f', backgroundShown: 'f32' } },
  hit: { members: { hitWord: 'u32', hitInstance: 'u32', hitBarycentrics: 'vec2f' } },
  // The pixel is counted within the tile. media/medium.wesl describes the last word.
  identity: { members: { samplerStream: 'u32', reversedSample: 'u32', pixel: 'u32', mediumAndSteps: 'u32' } },
  shadowOrigin: { members: { shadowOrigin: 'vec3f', shadowReach: 'f32' } },
  shadowDirection: { members: { shadowDirection: 'vec3f', shadowFlags: 'u32' } },
  // What the shadow ray brings if nothing is in the way, and the medium and solid that it starts in.
  shadowRadiance: { members: { shadowRadiance: 'vec3f', shadowMedium: 'u32' } },
  // materials/interior.wesl describes it.
  interior: { members: { interior: 'vec2u' }, needs: ['HAS_INTERIORS'] },
  // The light on the shadow floor, and how much of it is blocked.
  ground: { members: { groundLight: 'f32', groundBlocked: 'f32' }, needs: ['HAS_GROUND'] },
  // integrator/windows.wesl: how far a ray has come from its receiver, and what it keeps while it is in a solid pane.
  pane: { members: { paneReach: 'f32', panePdf: 'f32', paneReceiver: 'u32' }, needs: ['HAS_WINDOWS'] },
  paneEntry: { members: { paneNormal: 'vec3f' }, needs: ['HAS_SOLID_PANES'] },
};

export interface Queue extends Optional {
  /** In a picture's statistics. */
  label: string;
}

/** queues/queues.wesl. `ray` gives `RAY_QUEUE`. `sealHits` seals `surface` and all after it. */
export const QUEUES: Readonly<Record<string, Queue>> = {
  // Paths that have ended, and whose slots are free.
  finished: { label: 'finished' },
  ray: { label: 'rays' },
  shadow: { label: 'shadows' },
  surface: { label: 'surfaces' },
  miss: { label: 'misses' },
  emitter: { label: 'emitters' },
  medium: { label: 'media', needs: ['HAS_MEDIA'] },
};

export interface Dimension {
  /** What the sampler hashes. Leave it out of a new entry, which goes last: another key is other noise in every picture. */
  key?: number;
}

/** sampling/sampler.wesl. `light` gives `LIGHT_DIMENSION`, good for four numbers at every bounce (`sampleAtBounce`). */
export const DIMENSIONS: Readonly<Record<string, Dimension>> = {
  // The pixel filter and the lens. Only before the first bounce.
  source: { key: 0 },
  // The BSDF or the phase function, and whether the path survives.
  scatter: { key: 1 },
  light: { key: 2 },
  // Media: how far a ray gets, and how far it gets towards area lamps.
  flight: { key: 3 },
  lampFlight: { key: 4 },
  // These two are for `sample1`, with many numbers a bounce.
  mix: { key: 0x6d697800 },
  walkSurvival: { key: 0x77000000 },
  // For moment.wesl: the moment of the whole path.
  time: { key: 0x74696d65 },
  // For `sample4`: whether the floor reflects a camera ray, and where to.
  mirror: { key: 0x6d697272 },
};

/**
 * materials/record.wesl. The sections of the `materials` arena, where a feature keeps data of its own: what
 * `MaterialArena.addSection('fog', values)` is given starts at the row `sectionRow(FOG_SECTION)`.
 */
export const SECTIONS = ['solids', 'layers', 'graphs', 'extras', 'media', 'fog', 'glazing', 'volumes'] as const;
