import { scale } from '../../scene/matrix.ts';
import type { Medium } from '../../scene/medium.ts';
import type { Rgb } from '../../scene/scene.ts';
import { clamp, LARGEST_FLOAT, quoted } from '../shared/numbers.ts';
import { grey } from '../shared/paint.ts';
import type { Entity } from './entity.ts';
import { rgbGrid, uniformGrid } from './grids.ts';

/**
 * Reduced scattering and then absorption, per millimetre, as measured by Jensen, Marschner, Levoy and Hanrahan (2001)
 * and, from "Lowfat Milk" on, by Narasimhan and others (2006).
 */
const MEASURED: Record<string, number[]> = {
  Apple: [2.29, 2.39, 1.97, 0.003, 0.0034, 0.046],
  Chicken1: [0.15, 0.21, 0.38, 0.015, 0.077, 0.19],
  Chicken2: [0.19, 0.25, 0.32, 0.018, 0.088, 0.2],
  Cream: [7.38, 5.47, 3.15, 0.0002, 0.0028, 0.0163],
  Ketchup: [0.18, 0.07, 0.03, 0.061, 0.97, 1.45],
  Marble: [2.19, 2.62, 3, 0.0021, 0.0041, 0.0071],
  Potato: [0.68, 0.7, 0.55, 0.0024, 0.009, 0.12],
  Skimmilk: [0.7, 1.22, 1.9, 0.0014, 0.0025, 0.0142],
  Skin1: [0.74, 0.88, 1.01, 0.032, 0.17, 0.48],
  Skin2: [1.09, 1.59, 1.79, 0.013, 0.07, 0.145],
  Spectralon: [11.6, 20.4, 14.9, 0, 0, 0],
  Wholemilk: [2.55, 3.21, 3.77, 0.0011, 0.0024, 0.014],
  'Lowfat Milk': [0.892, 1.51, 2.53, 0.00288, 0.00575, 0.0115],
  'Reduced Milk': [2.49, 3.17, 4.52, 0.00256, 0.00511, 0.0128],
  'Regular Milk': [4.55, 5.83, 7.14, 0.00153, 0.0046, 0.0199],
  Espresso: [0.724, 0.846, 1.02, 4.8, 6.58, 8.85],
  'Mint Mocha Coffee': [0.316, 0.385, 0.481, 3.77, 5.82, 7.82],
  'Lowfat Soy Milk': [0.306, 0.342, 0.617, 0.00144, 0.00719, 0.0359],
  'Regular Soy Milk': [0.592, 0.739, 1.47, 0.00192, 0.00958, 0.0652],
  'Lowfat Chocolate Milk': [0.649, 0.839, 1.11, 0.0115, 0.0368, 0.156],
  'Regular Chocolate Milk': [1.46, 2.13, 2.95, 0.0101, 0.0431, 0.144],
  Coke: [8.91e-5, 8.37e-5, 0, 0.1, 0.165, 0.247],
  Pepsi: [6.17e-5, 4.26e-5, 0, 0.0916, 0.142, 0.207],
  Sprite: [6.03e-6, 6.41e-6, 6.55e-6, 0.00189, 0.00183, 0.002],
  Gatorade: [0.00246, 0.00301, 0.00373, 0.0248, 0.0193, 0.00888],
  Chardonnay: [1.8e-5, 1.38e-5, 1.2e-5, 0.0108, 0.0119, 0.024],
  'White Zinfandel': [1.75e-5, 1.91e-5, 1.29e-5, 0.0121, 0.0162, 0.0198],
  Merlot: [2.11e-5, 0, 0, 0.116, 0.252, 0.294],
  'Budweiser Beer': [2.44e-5, 2.41e-5, 1.06e-5, 0.0115, 0.0249, 0.0578],
  'Coors Light Beer': [5.09e-5, 4.3e-5, 0, 0.00616, 0.014, 0.035],
  Clorox: [0.0024, 0.00314, 0.00399, 0.00335, 0.0149, 0.0263],
  'Apple Juice': [1.36e-4, 1.58e-4, 2.27e-4, 0.013, 0.0237, 0.0522],
  'Cranberry Juice': [1.04e-4, 1.16e-4, 7.81e-5, 0.0394, 0.0942, 0.124],
  'Grape Juice': [5.38e-5, 0, 0, 0.104, 0.24, 0.293],
  'Ruby Grapefruit Juice': [0.011, 0.0109, 0.011, 0.0859, 0.183, 0.253],
  'White Grapefruit Juice': [0.228, 0.24, 0.327, 0.0138, 0.0188, 0.0568],
  Shampoo: [7.18e-4, 8.3e-4, 9.02e-4, 0.0141, 0.0457, 0.0617],
  'Strawberry Shampoo': [1.57e-4, 1.59e-4, 1.52e-5, 0.0145, 0.058, 0.0758],
  'Head & Shoulders Shampoo': [0.0238, 0.0288, 0.0343, 0.0846, 0.157, 0.204],
  'Lemon Tea Powder': [0.0402, 0.0453, 0.0511, 2.43, 4.58, 7.21],
  'Orange Powder': [1.56e-4, 1.75e-4, 1.76e-4, 0.00145, 0.00344, 0.00786],
  'Pink Lemonade Powder': [1.21e-4, 1.31e-4, 1.25e-4, 0.00117, 0.00237, 0.0032],
  'Cappuccino Powder': [1.84, 2.59, 2.17, 35.8, 49.5, 61.1],
  'Salt Powder': [0.0273, 0.0325, 0.032, 0.284, 0.326, 0.341],
  'Sugar Powder': [2.23e-4, 2.55e-4, 2.71e-4, 0.0126, 0.0311, 0.0501],
  'Suisse Mocha Powder': [2.8, 3.55, 4.34, 17.5, 27, 35.4],
  'Pacific Ocean Surface Water': [1.76e-4, 3.21e-4, 1.96e-4, 0.0318, 0.0313, 0.0301],
};

/** The medium of a measured `preset`, or else of the entity's own coefficients, which are 1 by default. */
export function mediumFrom(entity: Entity, preset: string | undefined): Medium {
  if (preset && !Object.hasOwn(MEASURED, preset))
    entity.fail(`there is no measured medium ${quoted(preset)}`, 'Name one such as "Skin1"');
  const factor = entity.within('scale', 0) ?? 1;
  const [scattering, absorption] = ['sigma_s', 'sigma_a'].map((name, index) => {
    const given = preset ? (MEASURED[preset].slice(3 * index, 3 * index + 3) as Rgb) : (entity.color(name) ?? grey(1));
    return scale(given, factor).map((value) => clamp(value, 0, LARGEST_FLOAT)) as Rgb;
  });
  return { scattering, absorption, anisotropy: entity.within('g', -1, 1) ?? 0 };
}

const KINDS = new Map<string, (entity: Entity) => Medium>([
  ['homogeneous', (entity) => mediumFrom(entity, entity.string('preset'))],
  ['uniformgrid', (entity) => uniformGrid(entity, mediumFrom(entity, entity.string('preset')))],
  ['rgbgrid', rgbGrid],
]);

export const hasGrids = ({ kind }: Entity): boolean => kind !== 'homogeneous' && KINDS.has(kind);

export function convertMedium(entity: Entity): Medium | undefined {
  const convert = KINDS.get(entity.kind);
  if (!convert) return void entity.note(`it is left out, since only these are read: ${[...KINDS.keys()].join(', ')}`);
  const medium = convert(entity);
  entity.finish();
  return medium;
}
