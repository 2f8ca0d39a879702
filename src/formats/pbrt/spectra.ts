// Turns spectra into linear Rec. 709.
import { dot, scale } from '../../scene/matrix.ts';
import type { Rgb } from '../../scene/scene.ts';

/** A value for each wavelength in nanometres. */
export type Spectrum = (nm: number) => number;

type Rows = [Rgb, Rgb, Rgb];

const RGB_FROM_XYZ: Rows = [
  [3.24097, -1.53738, -0.49861],
  [-0.96924, 1.87597, 0.04156],
  [0.05563, -0.20398, 1.05697],
];

/** Rec. 709 from each of pbrt's colour spaces, with white kept white. */
export const COLOR_SPACES = new Map<string, Rows | undefined>([
  ['srgb', undefined],
  [
    'rec2020',
    [
      [1.66049, -0.58764, -0.07285],
      [-0.12455, 1.1329, -0.00835],
      [-0.01815, -0.10058, 1.11873],
    ],
  ],
  [
    'dci-p3',
    [
      [1.22494, -0.22494, 0],
      [-0.04206, 1.04206, 0],
      [-0.01964, -0.07864, 1.09828],
    ],
  ],
  [
    'aces2065-1',
    [
      [2.52169, -1.13413, -0.38756],
      [-0.27648, 1.37272, -0.09624],
      [-0.01538, -0.15298, 1.16836],
    ],
  ],
]);

/** Colours outside the gamut are cut to it. */
export function convertColor(color: Rgb, rows: Rows | undefined): Rgb {
  return (rows?.map((row) => dot(row, color)) ?? color).map((value) => Math.max(value, 0)) as Rgb;
}

export function luminance(color: Rgb): number {
  return dot(color, [0.2126, 0.7152, 0.0722]);
}

/** The CIE 1931 observer as Wyman, Sloan and Shirley fit it (2013): each lobe's height, centre and two widths. */
const OBSERVER = [
  [
    [1.056, 599.8, 37.9, 31],
    [0.362, 442, 16, 26.7],
    [-0.065, 501.1, 20.4, 26.2],
  ],
  [
    [0.821, 568.8, 46.9, 40.5],
    [0.286, 530.9, 16.3, 31.1],
  ],
  [
    [1.217, 437, 11.8, 36],
    [0.681, 459, 26, 13.8],
  ],
];

const RESPONSES = Array.from({ length: 471 }, (_, step): [number, Rgb] => {
  const nm = 360 + step;
  const lobe = ([height, centre, below, above]: number[]): number =>
    height * Math.exp(-0.5 * ((nm - centre) / (nm < centre ? below : above)) ** 2);
  const xyz = OBSERVER.map((lobes) => lobes.reduce((sum, shape) => sum + lobe(shape), 0)) as Rgb;
  return [nm, RGB_FROM_XYZ.map((row) => dot(row, xyz)) as Rgb];
});

/** Over nanometres, so a flat spectrum of 1 has a luminance of about 107. */
export function integrate(spectrum: Spectrum): Rgb {
  const sum: Rgb = [0, 0, 0];
  for (const [nm, response] of RESPONSES) {
    const value = spectrum(nm);
    for (let channel = 0; channel < 3; channel++) sum[channel] += value * response[channel];
  }
  return sum;
}

/** Planck's law, up to a factor. Colder bodies would underflow, and look the same. */
export function blackbody(kelvin: number): Spectrum {
  return (nm) => (560 / nm) ** 5 / Math.expm1(1.438777e7 / (nm * Math.max(kelvin, 100)));
}

/** Straight lines through pairs of wavelength and value, and 0 beyond them. */
export function piecewise(pairs: ArrayLike<number>): Spectrum {
  return (nm) => {
    let at = 0;
    while (at + 4 < pairs.length && pairs[at + 2] < nm) at += 2;
    const share = (nm - pairs[at]) / (pairs[at + 2] - pairs[at]);
    return share >= 0 && share <= 1 ? pairs[at + 1] + share * (pairs[at + 3] - pairs[at + 1]) : 0;
  };
}

function withUnitLuminance(color: Rgb): Rgb {
  return convertColor(scale(color, luminance(color) > 0 ? 1 / luminance(color) : 0), undefined);
}

/** pbrt gives every light's spectrum a luminance of 1, and leaves its strength to `scale`. */
export function emittedColor(spectrum: Spectrum): Rgb {
  return withUnitLuminance(integrate(spectrum));
}

const DAYLIGHT = blackbody(6504);
const WHITE = integrate(DAYLIGHT);

/** The colour in daylight of a reflectance or a coefficient. A flat spectrum gives its own value. */
export function reflectedColor(spectrum: Spectrum): Rgb {
  const color = integrate((nm) => spectrum(nm) * DAYLIGHT(nm));
  return color.map((value, channel) => Math.max(value / WHITE[channel], 0)) as Rgb;
}

/** Dispersion is glTF's: 20 over the Abbe number. */
export interface Refraction {
  ior: number;
  dispersion: number;
}

export function refractionOf(spectrum: Spectrum): Refraction {
  const [blue, ior, red] = [486.1, 587.6, 656.3].map(spectrum);
  return { ior, dispersion: ior > 1 && blue > red && red > 0 ? (20 * (blue - red)) / (ior - 1) : 0 };
}

const METALS: Record<string, [eta: Rgb, k: Rgb]> = {
  Ag: [
    [0.1553, 0.1167, 0.1383],
    [4.8283, 3.1222, 2.147],
  ],
  Al: [
    [1.6575, 0.8804, 0.5212],
    [9.2239, 6.2695, 4.837],
  ],
  Au: [
    [0.1431, 0.375, 1.4425],
    [3.9832, 2.3857, 1.6032],
  ],
  Cu: [
    [0.2004, 0.924, 1.1022],
    [3.9129, 2.4528, 2.1422],
  ],
  CuZn: [
    [0.444, 0.527, 1.094],
    [3.695, 2.765, 1.829],
  ],
  MgO: [
    [1.735, 1.742, 1.755],
    [0, 0, 0],
  ],
  TiO2: [
    [2.57, 2.66, 2.84],
    [0, 0, 0],
  ],
};

/** Each one's index of refraction and Abbe number. */
const GLASSES: Record<string, [number, number]> = {
  BK7: [1.5168, 64.2],
  BAF10: [1.67, 47.1],
  FK51A: [1.4866, 84.5],
  LASF9: [1.8503, 32.2],
  F5: [1.6727, 32.3],
  F10: [1.7283, 28.5],
  F11: [1.7847, 25.7],
};

const CHROMATICITIES: Record<string, [x: number, y: number]> = {
  'stdillum-A': [0.44757, 0.40745],
  'stdillum-D50': [0.34567, 0.3585],
  'stdillum-D65': [0.3127, 0.329],
  'stdillum-F1': [0.3131, 0.33727],
  'stdillum-F2': [0.37208, 0.37529],
  'stdillum-F3': [0.4091, 0.3943],
  'stdillum-F4': [0.44018, 0.40329],
  'stdillum-F5': [0.31379, 0.34531],
  'stdillum-F6': [0.3779, 0.38835],
  'stdillum-F7': [0.31292, 0.32933],
  'stdillum-F8': [0.34588, 0.35875],
  'stdillum-F9': [0.37417, 0.37281],
  'stdillum-F10': [0.34609, 0.35986],
  'stdillum-F11': [0.38052, 0.37713],
  'stdillum-F12': [0.43695, 0.40441],
  'illum-acesD60': [0.32168, 0.33767],
};

export interface NamedSpectrum {
  color: Rgb;
  dispersion?: number;
}

export const NAMED_SPECTRA = new Map<string, NamedSpectrum>([
  ...Object.entries(METALS).flatMap(([name, [eta, k]]): [string, NamedSpectrum][] => [
    [`metal-${name}-eta`, { color: eta }],
    [`metal-${name}-k`, { color: k }],
  ]),
  ...Object.entries(GLASSES).map(([name, [ior, abbe]]): [string, NamedSpectrum] => [
    `glass-${name}`,
    { color: [ior, ior, ior], dispersion: 20 / abbe },
  ]),
  ...Object.entries(CHROMATICITIES).map(([name, [x, y]]): [string, NamedSpectrum] => [
    name,
    { color: convertColor([x / y, 1, (1 - x - y) / y], RGB_FROM_XYZ) },
  ]),
]);

export const COPPER = { eta: METALS.Cu[0], k: METALS.Cu[1] };
