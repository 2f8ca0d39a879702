// UsdVolVolume, whose fields are grids in OpenVDB files.
import { InputError } from '../../../platform/errors.ts';
import type { AssetMesh } from '../../../scene/asset.ts';
import { volumeGeometry } from '../../../scene/grid.ts';
import type { Material } from '../../../scene/material.ts';
import { multiply } from '../../../scene/matrix.ts';
import type { Rgb } from '../../../scene/scene.ts';
import { quoted } from '../../shared/numbers.ts';
import { Report } from '../../shared/report.ts';
import { openVdb, type VdbEntry } from '../../vdb/file.ts';
import { chooseGrids, type Field } from '../../vdb/grids.ts';
import { volumeMaterial } from '../../vdb/look.ts';
import type { Prim } from '../compose/prim.ts';
import { primAt } from '../compose/stage.ts';
import { firstValue, readPrimvar } from './primvars.ts';
import { invalid, type Place, placeOf, REST, type Reading, whereIs } from './reading.ts';
import { ancestorFromPrim, inverseOf } from './transforms.ts';

const FIELD = 'field:';

export class Volumes {
  readonly #reading: Reading;
  readonly #materials: Material[];
  readonly #files = new Map<string, { entries: VdbEntry[]; report: Report } | undefined>();
  /** Instances of a prototype share its prims. */
  readonly #meshes = new Map<Prim, AssetMesh>();

  constructor(reading: Reading, materials: Material[]) {
    this.#reading = reading;
    this.#materials = materials;
  }

  async meshOf(place: Place): Promise<AssetMesh> {
    const mesh = this.#meshes.get(place.prim) ?? { name: place.prim.name, primitives: await this.#primitivesOf(place) };
    this.#meshes.set(place.prim, mesh);
    return mesh;
  }

  async #primitivesOf(place: Place): Promise<AssetMesh['primitives']> {
    const { prim } = place;
    const { note, metersPerUnit } = this.#reading;
    const fields: (Field | undefined)[] = [];
    for (const name of prim.propertyNames(FIELD)) fields.push(await this.#fieldOf(place, name));
    const grids = await chooseGrids(fields.filter((field) => field !== undefined));
    const geometry = grids && volumeGeometry(grids);
    if (!grids) note(prim, 'a volume with no field of densities or temperatures is left out');
    if (!grids || !geometry?.indices.length) return [];
    if (prim.targets('material:binding').length > 0) note(prim, "a volume's material is not read");
    const display = readPrimvar(place, prim.at(REST), 'displayColor');
    const color = display?.size === 3 && display.values.length > 0 ? (firstValue(display) as Rgb) : undefined;
    const material = this.#materials.push(volumeMaterial(prim.name, grids, { density: 1 / metersPerUnit, color })) - 1;
    return [{ geometry, material, place: prim.path }];
  }

  async #fieldOf(volume: Place, relationship: string): Promise<Field | undefined> {
    const { root, note } = this.#reading;
    const [path] = volume.prim.targets(relationship);
    const prim = path === undefined ? undefined : primAt(root, path);
    if (prim?.typeName !== 'OpenVDBAsset') return void note(volume.prim, 'a field that is no OpenVDBAsset is left out');
    const at = prim.at(REST);
    const file = await this.#open(prim);
    if (!file) return undefined;
    const name = relationship.slice(FIELD.length);
    const gridName = at.text('fieldName') || name;
    const entry = file.entries.filter((own) => own.name === gridName)[at.number('fieldIndex') ?? 0];
    if (!entry) throw invalid(prim, `${file.report.file} has no grid ${quoted(gridName)}`);
    const volumeFromField = multiply(
      inverseOf(ancestorFromPrim(volume, at)),
      ancestorFromPrim(placeOf(prim, volume), at),
    );
    const read: Field['read'] = async () => {
      const grid = await entry.read();
      return { ...grid, objectFromIndex: multiply(volumeFromField, grid.objectFromIndex) };
    };
    return { name, channels: entry.channels, read, report: file.report };
  }

  async #open(field: Prim): Promise<{ entries: VdbEntry[]; report: Report } | undefined> {
    const { stacks, note } = this.#reading;
    const attribute = field.attribute('filePath');
    const asset = attribute?.at(REST);
    if (!attribute || typeof asset !== 'string' || !asset) return void note(field, 'a field with no file is left out');
    if (attribute.varies) note(field, 'of a sequence of volumes, the one at time 0 is shown throughout');
    const key = stacks.keyOf(asset, attribute.layer);
    if (!this.#files.has(key)) {
      const bytes = await stacks.bytes(asset, attribute.layer);
      const problem = `its file ${quoted(asset)} cannot be read`;
      const remedy = 'Check its path. With --allow-missing the scene renders without it';
      if (!bytes && !stacks.options.allowMissing) throw new InputError({ ...whereIs(field), problem, remedy });
      if (!bytes) note(field, `${problem}, and is left out`);
      const report = new Report(key, stacks.options);
      this.#files.set(key, bytes && { entries: await openVdb(bytes, report), report });
    }
    return this.#files.get(key);
  }
}
