// Makes an asset of a 3MF package: its build items, and the components below them.
import { decodeText } from '../../platform/text.ts';
import type { Asset, AssetMesh, AssetNode } from '../../scene/asset.ts';
import { fromColumns, multiply, vectorAt } from '../../scene/matrix.ts';
import type { Matrix4 } from '../../scene/scene.ts';
import { openZip, type Zip } from '../archive/zip.ts';
import type { ReadOptions, SceneFiles } from '../reader.ts';
import { expand } from '../shared/expand.ts';
import { Images } from '../shared/images.ts';
import { decodePercents } from '../shared/names.ts';
import { quoted } from '../shared/numbers.ts';
import { cached, Report } from '../shared/report.ts';
import { isSound, scaling } from '../shared/transforms.ts';
import { Y_UP_FROM_Z_UP } from '../shared/upright.ts';
import { childOf, childrenOf, localName, parseXml, type XmlElement } from '../shared/xml.ts';
import { Meshes } from './meshes.ts';
import { attributeOf, numbersOf, Part } from './part.ts';

const UNIT_METRES = new Map(
  Object.entries({ micron: 1e-6, millimeter: 1e-3, centimeter: 0.01, inch: 0.0254, foot: 0.3048, meter: 1 }),
);
const RELATIONSHIPS = '_rels/.rels';

/** A build item or a component, with the object that it places. */
interface Use {
  object: XmlElement;
  part: Part;
  parentFromNode?: Matrix4;
}

/** A part's name is a URI from the top of the package. Some writers escape it in the zip too, and some do not. */
function pathIn(zip: Zip, name: string): string {
  const path = name.replace(/^\/+/, '');
  return zip.has(path) ? path : decodePercents(path);
}

async function rootPathOf(zip: Zip, report: Report): Promise<string> {
  const file = `${report.file}/${RELATIONSHIPS}`;
  const list = zip.has(RELATIONSHIPS)
    ? parseXml(decodeText(await zip.read(RELATIONSHIPS), file), file).root
    : undefined;
  const target = childrenOf(list).find(({ attributes }) => attributes.Type?.endsWith('/3dmodel'))?.attributes.Target;
  const path = pathIn(zip, target ?? '3D/3dmodel.model');
  if (zip.has(path)) return path;
  throw report.fault(undefined, `the package lacks its model, ${quoted(path)}`);
}

function transformOf(element: XmlElement, part: Part): Matrix4 | undefined {
  const values = numbersOf(element.attributes.transform);
  if (values.length === 0) return undefined;
  if (values.length !== 12 || !isSound(values)) throw part.fault(element, 'its transform should be 12 finite numbers');
  return fromColumns(vectorAt(values, 0), vectorAt(values, 1), vectorAt(values, 2), vectorAt(values, 3));
}

const componentsOf = (object: XmlElement): XmlElement[] => childrenOf(childOf(object, 'components'), 'component');

/** Those of the production extension, by the names that the root part gives them. */
async function readOtherParts(root: Part, items: XmlElement[], zip: Zip): Promise<Map<string, Part>> {
  const parts = new Map<string, Part>();
  const byEntry = new Map<string, Part>();
  for (const use of [...items, ...childrenOf(childOf(root.root, 'resources')).flatMap(componentsOf)]) {
    const name = attributeOf(use, 'path');
    if (!name) continue;
    const path = pathIn(zip, name);
    if (!zip.has(path)) throw root.fault(use, `the package lacks the part ${quoted(name)}`);
    const part = byEntry.get(path.toLowerCase()) ?? new Part(await zip.read(path), path, root.report);
    byEntry.set(path.toLowerCase(), part);
    parts.set(name, part);
  }
  return parts;
}

function warnOfSkipped(object: XmlElement, report: Report): void {
  for (const kind of [...childrenOf(object), ...childrenOf(childOf(object, 'mesh'))].map(localName)) {
    if (!/^(mesh|components|vertices|triangles|trianglesets|metadatagroup|metadata|alternatives)$/.test(kind)) {
      report.warn(undefined, `${quoted(kind)} is left out, since that extension is not read`);
    }
  }
}

export async function read3mf(files: SceneFiles, options: ReadOptions): Promise<Asset> {
  const file = files.name;
  const report = new Report(file, options);
  const zip = openZip(await files.read(), file, options.limits);
  const rootPath = await rootPathOf(zip, report);
  const root = new Part(await zip.read(rootPath), rootPath, report);
  const { unit = 'millimeter' } = root.root.attributes;
  const unitMetres = UNIT_METRES.get(unit);
  if (!unitMetres) throw root.fault(root.root, `it has the unknown unit ${quoted(unit)}`);
  const items = childrenOf(childOf(root.root, 'build'), 'item');
  const parts = await readOtherParts(root, items, zip);

  const useOf = (element: XmlElement, from: Part): Use[] => {
    const part = parts.get(attributeOf(element, 'path') ?? '') ?? from;
    const object = part.find(element.attributes.objectid);
    if (!object)
      throw from.fault(element, `there is no object with the id ${quoted(element.attributes.objectid ?? '')}`);
    if (object.attributes.type !== 'other') return [{ object, part, parentFromNode: transformOf(element, from) }];
    report.warn(undefined, 'objects of the type "other", such as a slicer\'s modifiers, are left out');
    return [];
  };
  const usesIn = cached((part: Part) =>
    cached((object: XmlElement) => componentsOf(object).flatMap((component) => useOf(component, part))),
  );
  const roots = items.flatMap((item) => useOf(item, root));
  const tree = expand(
    roots,
    ({ object, part }) => usesIn(part)(object),
    ({ object, part }) => part.placeOf(object),
    report,
  );

  const inPackage = (name = ''): ReturnType<Zip['read']> => zip.read(pathIn(zip, name));
  const meshes = new Meshes(new Images({ name: file, read: inPackage, readUri: inPackage }, options));
  const known = cached((_: XmlElement) => new Map<string, AssetMesh | undefined>());
  const painters: Use[] = [];
  const nodes: AssetNode[] = [];
  for (const { item, parent } of tree) {
    const { object, part, parentFromNode } = item;
    // Against the specification, SolidWorks puts a part's colour on the object that holds its bodies.
    const inherits = parent !== undefined && !object.attributes.pid && painters[parent].part === part;
    const { object: painter } = painters[painters.push(inherits ? painters[parent] : item) - 1];
    const name = object.attributes.name || `object ${object.attributes.id}`;
    const key = `${painter.attributes.pid} ${painter.attributes.pindex}`;
    if (!known(object).has(key)) {
      warnOfSkipped(object, report);
      known(object).set(key, await meshes.read(object, painter, name, part));
    }
    nodes.push({ name, parent, parentFromNode, mesh: known(object).get(key) });
  }
  const worldFromAsset = multiply(Y_UP_FROM_Z_UP, scaling([unitMetres, unitMetres, unitMetres]));
  return { file, nodes, materials: meshes.materials, worldFromAsset };
}
