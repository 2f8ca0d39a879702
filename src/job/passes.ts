export interface PassKind {
  /** Which of the short wavefronts after the picture gathers it. */
  features: 'surface' | 'finish' | 'point';
  /** As a layer of an EXR names them, a letter each. */
  channels: string;
  /** How a picture of whole numbers holds it. Without this it needs floats. */
  display?: 'linear' | 'srgb' | 'signed';
}

const KINDS = {
  alpha: { features: 'finish', channels: 'Y', display: 'linear' },
  albedo: { features: 'surface', channels: 'RGB', display: 'srgb' },
  roughness: { features: 'finish', channels: 'Y', display: 'linear' },
  metallic: { features: 'finish', channels: 'Y', display: 'linear' },
  normal: { features: 'surface', channels: 'XYZ', display: 'signed' },
  cameraNormal: { features: 'surface', channels: 'XYZ', display: 'signed' },
  depth: { features: 'point', channels: 'Z' },
  distance: { features: 'point', channels: 'Y' },
  position: { features: 'point', channels: 'XYZ' },
  uv: { features: 'point', channels: 'UV' },
  objectId: { features: 'point', channels: 'Y' },
  materialId: { features: 'point', channels: 'Y' },
  flow: { features: 'point', channels: 'UV' },
} satisfies Record<string, PassKind>;

export type PassName = keyof typeof KINDS;
export const PASSES: Record<PassName, PassKind> = KINDS;
export const PASS_NAMES = Object.keys(KINDS) as PassName[];

/** `"all"` leaves out flow, which is about two pictures. */
export function passesOf(asked: PassName[] | 'all' | undefined): PassName[] {
  return PASS_NAMES.filter((name) => (asked === 'all' ? name !== 'flow' : asked?.includes(name)));
}
