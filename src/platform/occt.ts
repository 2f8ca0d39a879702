// What is used of occt-import-js, which is Open CASCADE built to WebAssembly.

export const OCCT_PACKAGE = 'occt-import-js';
/** A page serves these files of the package's `dist` from a folder of the package's name, at the top of its site. */
export const OCCT_FILES = [`${OCCT_PACKAGE}.js`, `${OCCT_PACKAGE}.wasm`];

export interface OcctNode {
  name: string;
  meshes: number[];
  children: OcctNode[];
}

/** Every instance is a mesh of its own, in the space of the whole. Colours are linear. */
export interface OcctMesh {
  name: string;
  color?: number[];
  /** Runs of triangles, with both ends included. */
  brep_faces: { first: number; last: number; color: number[] | null }[];
  attributes: { position: { array: number[] }; normal?: { array: number[] } };
  index: { array: number[] };
}

type Read = (bytes: Uint8Array, settings: object) => { success: boolean; root?: OcctNode; meshes?: OcctMesh[] };

export interface Occt {
  ReadStepFile: Read;
  ReadIgesFile: Read;
}

/** Where it writes its complaints. */
export type OcctOutput = Record<'print' | 'printErr', (line: string) => void>;
