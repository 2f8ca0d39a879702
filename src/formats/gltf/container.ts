import type { GLTF } from '@gltf-transform/core';
import { InputError } from '../../platform/errors.ts';
import { asUtf8, decodeText } from '../../platform/text.ts';
import { liftEmbedded } from './embedded.ts';

export interface Container {
  json: GLTF.IGLTF;
  /** A .glb's own buffer. */
  binary?: Uint8Array<ArrayBuffer>;
  /** The bytes of the large data URIs, by the short ones that stand for them. */
  embedded?: Map<string, () => Uint8Array<ArrayBuffer>>;
}

const GLB_MAGIC = 0x46546c67;
const JSON_CHUNK = 0x4e4f534a;
const BINARY_CHUNK = 0x004e4942;
const HEADER_BYTES = 12;
const CHUNK_HEADER_BYTES = 8;

function damaged(file: string, problem: string): InputError {
  return new InputError({ file, problem, remedy: 'Download or export it again' });
}

function wrongVersion(file: string, version: unknown): InputError {
  return new InputError({ file, problem: `this is glTF ${version}, not glTF 2`, remedy: 'Convert it to glTF 2.0' });
}

function parseJson(bytes: Uint8Array, file: string): GLTF.IGLTF {
  const text = decodeText(bytes, file);
  if (text.startsWith('version https://git-lfs')) {
    throw new InputError({ file, problem: 'this is a Git LFS pointer, not the model', remedy: 'Run git lfs pull' });
  }
  if (!text.trimStart().startsWith('{')) throw damaged(file, 'this is not a glTF file: it is neither GLB nor JSON');
  let json: GLTF.IGLTF;
  try {
    json = JSON.parse(text);
  } catch (error) {
    throw damaged(file, `its JSON is damaged or cut short (${(error as Error).message.replace(/\s+/g, ' ')})`);
  }
  if (json.asset?.version === undefined) throw damaged(file, 'this is not a glTF file: it has no /asset/version');
  if (Number.parseInt(json.asset.version, 10) !== 2) throw wrongVersion(file, json.asset.version);
  return json;
}

/** Splits a .glb or parses a .gltf, going by the bytes rather than the name. */
export function openContainer(bytes: Uint8Array<ArrayBuffer>, file: string): Container {
  if (bytes.length === 0) throw damaged(file, 'the file is empty');
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const need = (byteLength: number): void => {
    if (byteLength <= bytes.length) return;
    throw damaged(file, `the file is cut short: it has ${bytes.length} bytes and needs ${byteLength}`);
  };
  if (bytes.length < 4 || view.getUint32(0, true) !== GLB_MAGIC) {
    const { json, embedded } = liftEmbedded(asUtf8(bytes, file));
    return { json: parseJson(json, file), embedded };
  }
  need(HEADER_BYTES);
  if (view.getUint32(4, true) !== 2) throw wrongVersion(file, view.getUint32(4, true));
  const end = view.getUint32(8, true);
  need(end);
  const chunks = new Map<number, Uint8Array<ArrayBuffer>>();
  for (let at = HEADER_BYTES; at + CHUNK_HEADER_BYTES <= end && !chunks.has(BINARY_CHUNK); ) {
    const type = view.getUint32(at + 4, true);
    const start = at + CHUNK_HEADER_BYTES;
    at = start + view.getUint32(at, true);
    need(at);
    chunks.set(type, bytes.subarray(start, at));
  }
  const json = chunks.get(JSON_CHUNK);
  if (!json) throw damaged(file, 'the GLB has no JSON chunk');
  return { json: parseJson(json, file), binary: chunks.get(BINARY_CHUNK) };
}
