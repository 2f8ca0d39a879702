// An OpenVDB file: a header, and then each grid's name and type, metadata, transform and tree.
import { compose, determinant } from '../../scene/matrix.ts';
import type { Matrix4 } from '../../scene/scene.ts';
import { quoted } from '../shared/numbers.ts';
import type { Report } from '../shared/report.ts';
import { Bytes } from './bytes.ts';
import { readTree, type Tree } from './tree.ts';
import { VALUE_TYPES, Values } from './values.ts';

const MAGIC = 0x56444220;
/** OpenVDB 1.0 wrote the first, and 13 writes the last. */
const [OLDEST_VERSION, NEWEST_VERSION] = [222, 225];
const UUID_BYTES = 36;
const UNTURNED = [0, 0, 0, 1];

export interface VdbGrid extends Tree {
  /** Such as `fog volume` or `level set`. */
  gridClass?: string;
  channels: 1 | 3;
  objectFromIndex: Matrix4;
}

export interface VdbEntry {
  name: string;
  /** Of its values, such as `float`. */
  type: string;
  /** Undefined for a type that is not read. */
  channels?: 1 | 3;
  read(): Promise<VdbGrid>;
}

/** Those that are text. */
function readMetadata(bytes: Bytes): Map<string, string> {
  const texts = new Map<string, string>();
  for (let count = bytes.uint32(); count > 0; count--) {
    const name = bytes.string();
    if (bytes.string() === 'string') texts.set(name, bytes.string());
    else bytes.skip(bytes.uint32());
  }
  return texts;
}

function readMap(bytes: Bytes, place: string): Matrix4 {
  const kind = bytes.string();
  if (kind === 'AffineMap' || kind === 'UnitaryMap') return bytes.doubles(16);
  if (kind === 'TranslationMap') return compose(bytes.doubles(3), UNTURNED, [1, 1, 1]);
  if (/^(Uniform)?Scale(Translate)?Map$/.test(kind)) {
    const translation = kind.includes('Translate') ? bytes.doubles(3) : [0, 0, 0];
    // The last four of five vectors follow from the first.
    return compose(translation, UNTURNED, bytes.doubles(15));
  }
  if (kind !== 'NonlinearFrustumMap') throw bytes.damaged(`there is no transform of the kind ${quoted(kind)}`);
  throw bytes.report.fault(place, 'its voxels fill a frustum, which is not read', 'Resample it to a regular grid');
}

function readTransform(bytes: Bytes, place: string): Matrix4 {
  const matrix = readMap(bytes, place);
  const isSound = Array.from(matrix).every((value) => Math.abs(value) < 1e20) && Math.abs(determinant(matrix)) > 1e-60;
  if (isSound) return matrix;
  throw bytes.report.fault(place, 'its transform is flat, or not finite', 'Export it again');
}

/** Gives whether the grids' offsets are written, which a stream cannot do. */
function readHeader(bytes: Bytes): boolean {
  if (bytes.int64() !== MAGIC) throw bytes.report.fault(undefined, 'this is not an OpenVDB file', 'Export it again');
  const version = bytes.uint32();
  if (version < OLDEST_VERSION || version > NEWEST_VERSION) {
    const problem = `its format is version ${version}, and only ${OLDEST_VERSION} to ${NEWEST_VERSION} are read`;
    throw bytes.report.fault(undefined, problem, 'Save it with OpenVDB 1 to 13');
  }
  // The library's version.
  bytes.skip(8);
  const hasOffsets = bytes.uint8() !== 0;
  bytes.skip(UUID_BYTES);
  readMetadata(bytes);
  return hasOffsets;
}

/** Lists a file's grids. Each is unpacked when it is asked for, where the file allows that. */
export async function openVdb(file: Uint8Array, report: Report): Promise<VdbEntry[]> {
  const bytes = new Bytes(file, report);
  const hasOffsets = readHeader(bytes);
  const entries = new Map<string, VdbEntry>();
  for (let count = bytes.uint32(); count > 0; count--) {
    const [uniqueName, treeType, treeOwner] = [bytes.string(), bytes.string(), bytes.string()];
    // Grids of one name are numbered after a record separator.
    const [name] = uniqueName.split('\x1e');
    const place = `grid ${quoted(name)}`;
    const [, type = treeType, savedAsHalf] = /^Tree_(\w+)_5_4_3(_HalfFloat)?$/.exec(treeType) ?? [];
    const [, , end] = [bytes.int64(), bytes.int64(), bytes.int64()];
    const valueType = VALUE_TYPES.get(type);
    const owner = treeOwner === '' ? undefined : entries.get(treeOwner);
    if (treeOwner !== '' && owner?.type !== type) throw bytes.damaged(`${place} shares a tree that is not there`);
    const own = new Bytes(file, report);
    own.at = bytes.at;

    const read = async (): Promise<VdbGrid> => {
      if (!valueType) throw report.fault(place, `its values are of type ${quoted(type)}`, 'Convert it to floats');
      const values = new Values(own, valueType, Boolean(savedAsHalf), own.uint32());
      const gridClass = readMetadata(own).get('class');
      const objectFromIndex = readTransform(own, place);
      const { background, bricks } = await (owner?.read() ?? readTree(own, values, place));
      if (hasOffsets && own.at !== end) throw own.damaged(`${place} ends here, and not at byte ${end} as it says`);
      return { background, bricks, gridClass, channels: valueType.channels, objectFromIndex };
    };
    let grid: Promise<VdbGrid> | undefined;
    const entry = { name, type, channels: valueType?.channels, read: () => (grid ??= read()) };
    entries.set(uniqueName, entry);
    if (!hasOffsets) await entry.read();
    bytes.skip((hasOffsets ? end : own.at) - bytes.at);
  }
  return [...entries.values()];
}
