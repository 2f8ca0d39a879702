// Flow and labels, which are worked out from passes that were traced.
import type { PictureLabels } from '../finish/labels.ts';
import type { PassValues } from '../finish/passes.ts';
import type { PassName } from '../job/passes.ts';
import type { Shot } from '../stage/plan.ts';

const SIGHTING: PassName[] = ['objectId', 'position', 'depth'];

const derives = ({ subjects }: Shot, asked: readonly PassName[]): boolean =>
  subjects !== undefined || asked.includes('flow');

export function tracedPasses(shot: Shot, asked: readonly PassName[]): readonly PassName[] {
  return derives(shot, asked) ? [...new Set([...asked.filter((name) => name !== 'flow'), ...SIGHTING])] : asked;
}

/** The passes that were asked for, and the shot's labels. */
export async function derive(
  shot: Shot,
  asked: readonly PassName[],
  traced: PassValues,
): Promise<{ passes: PassValues; found?: PictureLabels }> {
  const { objectId, position, depth } = traced;
  if (!derives(shot, asked) || !objectId || !position || !depth) return { passes: traced };
  const [{ flowOf }, { labelsOf }] = await Promise.all([import('../finish/flow.ts'), import('../finish/labels.ts')]);
  const now = { scene: shot.lit.scene, camera: shot.camera };
  const seen = { ...shot.plan.size, objectId, position, depth };
  const valuesOf = (name: PassName): Float32Array | undefined =>
    name === 'flow' ? flowOf(now, shot.next(), seen, !shot.plan.transparent) : traced[name];
  return {
    found: shot.subjects && labelsOf(shot.subjects(), now, seen),
    passes: Object.fromEntries(asked.map((name) => [name, valuesOf(name)])),
  };
}
