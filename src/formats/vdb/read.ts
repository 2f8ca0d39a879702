// Reads an OpenVDB file as one volume.
import type { Asset } from '../../scene/asset.ts';
import { volumeGeometry } from '../../scene/grid.ts';
import type { ReadOptions, SceneFiles } from '../reader.ts';
import { quoted } from '../shared/numbers.ts';
import { Report } from '../shared/report.ts';
import { openVdb } from './file.ts';
import { chooseGrids } from './grids.ts';
import { volumeMaterial } from './look.ts';

const NAME = 'volume';
/** A cloud is white only after many. */
const BOUNCES = 64;

export async function readVdb(files: SceneFiles, options: ReadOptions): Promise<Asset> {
  const report = new Report(files.name, options);
  const entries = await openVdb(await files.read(), report);
  const grids = await chooseGrids(entries.map((entry) => ({ ...entry, report })));
  if (!grids) {
    const held = entries.slice(0, 8).map(({ name, type }) => `${quoted(name)} of type ${quoted(type)}`);
    const problem = `it has no grid of densities${held.length > 0 ? `, but ${held.join(', ')}` : ''}`;
    throw report.fault(undefined, problem, 'Export a grid of floats that is named "density"');
  }
  const geometry = volumeGeometry(grids);
  const primitives = geometry.indices.length > 0 ? [{ geometry, material: 0 }] : [];
  return {
    file: files.name,
    nodes: [{ name: NAME, mesh: { name: NAME, primitives } }],
    materials: [volumeMaterial(NAME, grids)],
    settings: { maxBounces: BOUNCES },
  };
}
