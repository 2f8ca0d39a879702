import type { Material, Texture } from '../../scene/material.ts';
import { normalize, scale, subtract, transformDirection, transformPoint } from '../../scene/matrix.ts';
import type { Lamp, Rgb } from '../../scene/scene.ts';
import { imagePaint } from '../shared/image-paint.ts';
import { LARGEST_FLOAT } from '../shared/numbers.ts';
import { colorSlot, grey, multiplyPaints } from '../shared/paint.ts';
import type { Placed } from './description.ts';
import type { Entity } from './entity.ts';
import { type Textures, UPRIGHT } from './textures.ts';

const RADIANS_PER_DEGREE = Math.PI / 180;

/** Refuses what single precision cannot hold. */
export function checkedLight(entity: Entity, color: Rgb, factor: number): Rgb {
  const light = scale(color, factor);
  if (light.every((value) => value >= 0 && value <= LARGEST_FLOAT)) return light;
  return entity.fail('its brightness is negative or too large');
}

/** Its `scale`, and the factor that brings `total`, which it would give off otherwise, to what `name` asks for. */
export function strengthOf(entity: Entity, name: string, total: () => number): number {
  const wanted = entity.number(name) ?? 0;
  return (entity.within('scale', 0) ?? 1) * (wanted > 0 ? wanted / (total() || Infinity) : 1);
}

/** What an area light adds to a material. */
export async function glowOf(
  entity: Entity,
  textures: Textures,
  area: number,
): Promise<Pick<Material, 'emissive' | 'emitsFromFrontOnly'> & { texture?: Texture }> {
  if (entity.kind !== 'diffuse') entity.fail('there is no such area light', 'Use "diffuse"');
  const isTwoSided = entity.bool('twosided') ?? false;
  const image = await textures.image(entity, 'filename');
  // A texture holds values up to 1.
  const peak = image && 'rgb' in image ? image.rgb.reduce((most, value) => Math.max(most, value), 1e-20) : 1;
  const picture = image && imagePaint(image, { ...UPRIGHT, wrap: 'clamp', filter: 'linear', encoding: 'srgb' });
  const texture = picture && colorSlot(multiplyPaints(picture, grey(1 / peak))).texture;
  if (image && area > 0) entity.note('its "power" is that of a white image');
  const strength = strengthOf(entity, 'power', () => Math.PI * area * (isTwoSided ? 2 : 1));
  const emissive = checkedLight(entity, entity.color('L', true) ?? grey(1), strength * peak);
  entity.finish();
  return { emissive, emitsFromFrontOnly: !isTwoSided, texture };
}

function convertLamp({ entity, state: { transform } }: Placed): Lamp {
  const { kind: name } = entity;
  const from = entity.point('from') ?? [0, 0, 0];
  const positionWorld = transformPoint(transform, from);
  if (positionWorld.some((value) => Math.abs(value) > LARGEST_FLOAT)) entity.fail('it is too far away');
  const tint = entity.color(name === 'distant' ? 'L' : 'I', true) ?? grey(1);
  const colorFor = (measure: string, total: number): Rgb =>
    checkedLight(
      entity,
      tint,
      strengthOf(entity, measure, () => total),
    );
  if (name === 'goniometric') entity.note('a point light takes its place');
  if (name === 'projection') entity.note('a spot light takes its place');
  if (name === 'point' || name === 'goniometric')
    return { type: 'point', name, positionWorld, intensityCandela: 1, color: colorFor('power', 4 * Math.PI) };

  const directionWorld = normalize(transformDirection(transform, subtract(entity.point('to') ?? [0, 0, 1], from)));
  if (!directionWorld.some(Boolean)) entity.fail('it has no direction', 'Give a "from" and a "to" that differ');
  if (name === 'distant')
    return { type: 'directional', name, directionWorld, illuminanceLux: 1, color: colorFor('illuminance', 1) };
  if (name !== 'spot' && name !== 'projection')
    entity.fail('there is no such light', 'Use "point", "spot", "distant" or "infinite"');

  const degrees =
    name === 'spot' ? (entity.within('coneangle', 0, 180) ?? 30) : (entity.within('fov', 0, 180) ?? 90) / 2;
  const outer = degrees * RADIANS_PER_DEGREE;
  const cosEnd = Math.cos(outer);
  const cosStart = Math.cos(Math.max(outer - (entity.within('conedeltaangle', 0) ?? 5) * RADIANS_PER_DEGREE, 0));
  return {
    ...{ type: 'spot', name, positionWorld, directionWorld, intensityCandela: 1 },
    color: colorFor('power', Math.PI * (2 - cosStart - cosEnd)),
    outerConeRadians: outer,
    // Our spots fade over the share of the cone's solid angle that the two angles' ratio leaves.
    innerConeRadians: (outer * (1 - cosStart)) / (1 - cosEnd || 1),
  };
}

export function lampOf(light: Placed): Lamp {
  const lamp = convertLamp(light);
  light.entity.finish();
  return lamp;
}
