// A renderer's edits, as overrides of what it has loaded.
import { checkValue } from '../../job/values.ts';
import type { Lamp } from '../../scene/scene.ts';
import type { Cast } from '../../stage/cast.ts';
import { Names } from '../../stage/names.ts';
import { identitiesOf, Overrides } from '../../stage/overrides.ts';
import { materialNamesOf } from '../../stage/stage.ts';
import type { SceneEdit } from '../renderer-types.ts';
import { DataCopier, lampFromData } from './data-model.ts';
import { editSchema } from './data-schema.ts';

/** `before` stays as it is, so an edit that is refused changes nothing. `lamps` are the cast's at rest. */
export function withEdit(before: Overrides, changes: SceneEdit, cast: Cast, lamps: Lamp[]): Overrides {
  const edit = checkValue(editSchema, changes, { place: 'edit' });
  const after = new Overrides(before);
  const copier = new DataCopier();
  const materialNames = materialNamesOf(cast);
  for (const [key, data] of Object.entries(edit.materials ?? {})) {
    const positions = materialNames.findOrCount(key, 'materials');
    after.changeMaterials(positions, copier.materialChange(data, `materials.${key}`), cast.materials);
  }
  const identities = identitiesOf(lamps);
  const lampNames = new Names(
    'lamp',
    lamps.map(({ name }) => [name]),
  );
  for (const [key, change] of Object.entries(edit.lamps ?? {})) {
    for (const at of lampNames.findOrCount(key, 'lamps')) {
      const fields = { ...after.lamps.get(identities[at]), ...change };
      const whole: Record<string, unknown> = { ...lampFromData({ ...lamps[at], ...fields }, `lamps.${key}`) };
      after.lamps.set(identities[at], Object.fromEntries(Object.keys(fields).map((name) => [name, whole[name]])));
    }
  }
  const instanceNames = new Names(
    'instance',
    cast.instanceNames.map((name) => [name]),
  );
  for (const [key, { worldFromObject }] of Object.entries(edit.instances ?? {})) {
    for (const id of instanceNames.findOrCount(key, 'instances')) after.moves.set(id, Array.from(worldFromObject));
  }
  return after;
}
