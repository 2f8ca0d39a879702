// What a job's words about a material do to it.
import { linearColor } from '../job/color.ts';
import { COLOR_FIELDS, type MaterialValues } from '../job/material-fields.ts';
import type { JobMaterial, JobTexture } from '../job/staging.ts';
import { withoutGraphsFor } from '../scene/graph/inputs.ts';
import { createMaterial, type Material, type Texture, type TextureSlot } from '../scene/material.ts';
import { tinted } from './looks.ts';
import { withLogo } from './marks.ts';
import type { MaterialChange } from './overrides.ts';
import type { Shelf } from './shelf.ts';

export const DEFAULT_SAMPLER: Omit<Texture, 'image'> = { uvSet: 0, wrapU: 'repeat', wrapV: 'repeat', filter: 'linear' };

export function given<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Fields;
}

/** A slot that is given as `undefined` is emptied. */
export function changeMaterial(before: Material, values: MaterialValues, textures: Material['textures']): Material {
  const base = withoutGraphsFor(before, [...Object.keys(given(values)), ...Object.keys(textures)]);
  const after = { ...base, ...given(values), textures: given({ ...base.textures, ...textures }) };
  const { specularGlossiness } = after;
  if (!specularGlossiness || values.specularGlossiness || (values.metallic ?? values.roughness) === undefined)
    return after;
  // The older model would hide the values that were asked for.
  const { metallic = 0, roughness = 1 - specularGlossiness.glossiness } = values;
  const kept = given({ ...after.textures, specularGlossiness: undefined });
  return { ...after, metallic, roughness, specularGlossiness: undefined, textures: kept };
}

/** A graph's texture may have a channel or an encoding that suits only its own image. */
function samplerOf(texture: Texture | undefined): Partial<Texture> {
  return given({ ...texture, channel: undefined, encoding: undefined });
}

function linearValues(fields: Omit<JobMaterial, 'textures'>): MaterialValues {
  const { specularGlossiness, volume } = fields;
  return {
    ...fields,
    ...Object.fromEntries(COLOR_FIELDS.map((name) => [name, fields[name] && linearColor(fields[name])])),
    specularGlossiness: specularGlossiness && {
      ...specularGlossiness,
      specular: linearColor(specularGlossiness.specular),
    },
    volume: volume && { ...volume, attenuationColor: linearColor(volume.attenuationColor) },
  } as MaterialValues;
}

export function materialChangeOf(request: JobMaterial, shelf: Shelf): MaterialChange {
  const { replace, file, textures = {}, tint, logo, ...fields } = request;
  const values = linearValues(fields);
  const document = file === undefined ? undefined : shelf.get('materialx', file);
  const print = logo && shelf.get('image', logo.file);
  const slots = Object.entries(given(textures)).map(([slot, texture]) => {
    const { file: path, ...sampler }: Partial<JobTexture> =
      typeof texture === 'string' ? { file: texture } : (texture ?? {});
    return { slot: slot as TextureSlot, image: path && shelf.get('image', path), sampler: given(sampler) };
  });
  return (before) => {
    const fresh = document ?? (replace ? createMaterial() : undefined);
    // Which sides are seen belongs to the mesh more than to its finish.
    const start = fresh
      ? { ...fresh, name: before.name, doubleSided: fresh.doubleSided || before.doubleSided }
      : before;
    const changed = slots.map(({ slot, image, sampler }) => [
      slot,
      image ? { ...DEFAULT_SAMPLER, ...samplerOf(start.textures[slot]), image, ...sampler } : undefined,
    ]);
    const material = changeMaterial(start, values, Object.fromEntries(changed));
    const colored = tint === undefined ? material : tinted(material, linearColor(tint));
    return logo && print ? withLogo(colored, print, logo) : colored;
  };
}
