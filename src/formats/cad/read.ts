// Makes an asset of a STEP or IGES file, whose surfaces Open CASCADE turns into triangles.
import { startOcct } from '../../platform/index.ts';
import type { Occt, OcctMesh, OcctNode } from '../../platform/occt.ts';
import { decodeText } from '../../platform/text.ts';
import type { Asset, AssetMesh, AssetNode } from '../../scene/asset.ts';
import type { Material } from '../../scene/material.ts';
import { multiply, vectorAt } from '../../scene/matrix.ts';
import { originFor } from '../meshes/surface.ts';
import type { ReadOptions, SceneFiles } from '../reader.ts';
import { piecesOf, pointsFrom } from '../shared/corner-mesh.ts';
import { expand } from '../shared/expand.ts';
import { baseName, blame, joinPaths, nameOf, readUnpacked } from '../shared/files.ts';
import { quoted } from '../shared/numbers.ts';
import { cached, Report } from '../shared/report.ts';
import { hexOf, materialOf, PLAIN_SHADING } from '../shared/shading.ts';
import { isSound, scaling, translation } from '../shared/transforms.ts';
import { Y_UP_FROM_Z_UP } from '../shared/upright.ts';
import { externalParts, type Occurrence } from './assembly.ts';

/** No chord strays by more than this share of the model's size, or spans more than about 17 degrees. */
const TESSELLATION = {
  linearUnit: 'millimeter',
  linearDeflectionType: 'bounding_box_ratio',
  linearDeflection: 0.001,
  angularDeflection: 0.3,
};

interface Item extends Occurrence {
  mesh?: AssetMesh;
}

function kindOf(text: string, report: Report): keyof Occt {
  if (/ISO-10303-21\s*;/.test(text.slice(0, 4096))) {
    if (text.includes('END-ISO-10303-21')) return 'ReadStepFile';
  } else if (!/^.{72}[SG][ \d]{7}/m.test(text.slice(0, 4096))) {
    throw report.fault(undefined, 'it is neither STEP nor IGES', 'Check the file and its ending');
  } else if (/S[ \d]{7}G[ \d]{7}D[ \d]{7}P[ \d]{7}/.test(text)) return 'ReadIgesFile';
  throw report.fault(undefined, 'the file is cut short', 'Download it again');
}

class Parts {
  readonly materials: Material[] = [];
  readonly #files: SceneFiles;
  readonly #report: Report;
  /** The top items of each file that has been read. */
  readonly #read = new Map<string | undefined, Item[]>();
  #occt?: Occt;
  #complaint?: string;

  /** By a linear colour's numbers, joined; or by nothing. */
  readonly #materialOf = cached((key: string): number => {
    const baseColor = vectorAt(key.split(',').map(Number), 0);
    const name = hexOf(baseColor);
    return this.materials.push(materialOf(key ? { values: { name, baseColor }, maps: {} } : PLAIN_SHADING)) - 1;
  });

  constructor(files: SceneFiles, report: Report) {
    this.#files = files;
    this.#report = report;
  }

  /** Reads a file, and all that it leads to. */
  async load(path?: string, depth = 1): Promise<Item[]> {
    const known = this.#read.get(path);
    if (known) return known;
    const { options } = this.#report;
    const report = new Report(nameOf(this.#files, path), options);
    report.checkDepth(depth);
    const bytes = await readUnpacked(this.#files, path, options.limits);
    const text = decodeText(bytes, report.file);
    const kind = kindOf(text, report);
    const items: Item[] = [];
    this.#read.set(path, items);

    const external = new Set(externalParts(text));
    const tops = [...external];
    const inner = new Map<Occurrence, Item[]>();
    for (const part of external) {
      if (part.parentFromNode && !isSound(part.parentFromNode))
        throw report.fault(`product ${quoted(part.name)}`, 'its placement is not finite');
      for (const below of part.parts()) external.add(below);
      if (!part.path || baseName(part.path) === baseName(report.file)) continue;
      const loading = this.load(joinPaths(path ?? '', part.path), depth + 1);
      inner.set(
        part,
        await loading.catch((error) => blame(error, { file: report.file, place: `product ${quoted(part.name)}` })),
      );
    }
    const itemOf: (part: Occurrence) => Item = cached(
      (part: Occurrence): Item => ({ ...part, parts: () => [...part.parts().map(itemOf), ...(inner.get(part) ?? [])] }),
    );
    const hasSurfaces =
      kind === 'ReadIgesFile' || tops.length === 0 || /_FACE|FACE_SURFACE|TESSELLATED|TRIANGULATED/.test(text);
    const own = hasSurfaces ? await this.#tessellate(bytes, kind, report) : [];
    if (own.length + tops.length === 0) {
      throw report.fault(
        undefined,
        `it holds no surfaces that can be read${this.#complaint ? ` (${this.#complaint})` : ''}`,
        'Export it again, with its solids',
      );
    }
    for (const item of [...own, ...tops.map(itemOf)]) items.push(item);
    return items;
  }

  async #tessellate(bytes: Uint8Array, kind: keyof Occt, report: Report): Promise<Item[]> {
    const print = (line: string): void => {
      if (/ERR|Fail/i.test(line)) this.#complaint ??= quoted(line.replace(/^[\s\S]*StepFile\s*:|[*\s]+$/g, '').trim());
    };
    this.#complaint = undefined;
    this.#occt ??= await startOcct(report.file, { print, printErr: print });
    let result: ReturnType<Occt[typeof kind]>;
    try {
      result = this.#occt[kind](bytes, TESSELLATION);
    } catch {
      throw report.fault(undefined, 'Open CASCADE failed on it, or ran out of memory');
    }
    const { root, meshes = [] } = result;
    if (!root || !meshes.some(({ index }) => index.array.length > 0)) return [];
    if (this.#complaint)
      report.warn(undefined, `some of it may be missing, since Open CASCADE reports ${this.#complaint}`);
    const itemOf = ({ name, meshes: own, children }: OcctNode): Item => {
      const bodies = own.map((index) => this.#body(meshes[index], name));
      if (bodies.length === 1 && children.length === 0) return { ...bodies[0], name: name || bodies[0].name };
      return { name: name || baseName(report.file), parts: () => [...bodies, ...children.map(itemOf)] };
    };
    return root.meshes.length > 0 ? [itemOf(root)] : root.children.map(itemOf);
  }

  #body({ name: own, color, brep_faces, attributes, index }: OcctMesh, nodeName: string): Item {
    const [report, name, positions, cornerPoints] = [
      this.#report,
      own || nodeName || 'body',
      attributes.position.array,
      index.array,
    ];
    report.add('triangles', cornerPoints.length / 3);
    const faceSlots = new Uint32Array(cornerPoints.length / 3);
    for (const face of brep_faces)
      faceSlots.fill(this.#materialOf(String(face.color ?? color ?? '')), face.first, face.last + 1);
    if (brep_faces.length === 0) faceSlots.fill(this.#materialOf(String(color ?? '')));
    if (brep_faces.some(({ first, last }) => last < first))
      report.warn(name, 'a face that Open CASCADE could not mesh is left out');
    const origin = originFor(positions.length / 3, (point, axis) => positions[3 * point + axis]);
    const normals = attributes.normal && { values: attributes.normal.array, stride: 3, ofCorner: cornerPoints };
    const polygons = { points: pointsFrom(positions, 3, origin), cornerPoints, faceSlots, normals, uvs: [] };
    const pieces = piecesOf(polygons, undefined, (problem) => report.warn(name, problem));
    const mesh = { name, primitives: pieces.map(({ geometry, slot }) => ({ geometry, material: slot })) };
    return { name, mesh, parentFromNode: translation(origin), parts: () => [] };
  }
}

export async function readCad(files: SceneFiles, options: ReadOptions): Promise<Asset> {
  const report = new Report(files.name, options);
  const parts = new Parts(files, report);
  const tree = expand<Item>(
    await parts.load(),
    (item) => item.parts(),
    ({ name }) => `product ${quoted(name)}`,
    report,
  );
  const nodes = tree.map(
    ({ item: { name, mesh, parentFromNode }, parent }): AssetNode => ({ name, mesh, parentFromNode, parent }),
  );
  return {
    file: files.name,
    nodes,
    materials: parts.materials,
    worldFromAsset: multiply(Y_UP_FROM_Z_UP, scaling([1e-3, 1e-3, 1e-3])),
  };
}
