// What an object's `volume` does to the volumes of its file.
import { linearColor } from '../job/color.ts';
import type { Warn } from '../platform/errors.ts';
import type { Cast } from './cast.ts';
import type { Overrides } from './overrides.ts';

export async function overrideVolumes(overrides: Overrides, cast: Cast, warn: Warn): Promise<void> {
  for (const { model, object, place, ids } of cast.objects) {
    if (!object.volume) continue;
    if (!model.asset.materials.some(({ media }) => media?.inside?.grids && !media.inside.grids.isConfined)) {
      warn(`${place}.volume is ignored, since ${model.asset.file} has no OpenVDB volume.`);
      continue;
    }
    const { withLook } = await import('../formats/vdb/look.ts');
    const look = {
      ...object.volume,
      color: object.volume.color === undefined ? undefined : linearColor(object.volume.color),
    };
    overrides.bind(ids, (material) => {
      const inside = material.media?.inside;
      return inside?.grids && !inside.grids.isConfined
        ? { ...material, media: { inside: withLook(inside, look) } }
        : material;
    });
  }
}
