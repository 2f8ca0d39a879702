import type { Embedded } from './embedded.ts';

/** Values for a program's `override` constants. Names that it does not declare are ignored. */
export type Constants = Readonly<Record<string, number | boolean>>;

export interface EntryPoint {
  workgroupSize: number;
  /** The resources it reaches, by variable name, with their binding numbers in group 0. */
  bindings: Record<string, number>;
  /** The `override` constants it reads. */
  overrides: string[];
}

export interface GpuProgram {
  name: string;
  wgsl: string;
  entries: Record<string, EntryPoint>;
}

/** Alternatives, each of which gives values to some `override` flags. */
export type Settings = Record<string, boolean>[];

export interface CpuProgram {
  name: string;
  wasm: Embedded;
  entries: Record<string, EntryPoint>;
  /** For each `override`, its default's bits and the byte offsets of the five-byte LEB128 operands that stand for it. */
  overrides: Record<string, { initial: number; isFloat: boolean; offsets: number[] }>;
  /** The places at the start of branches that no scene with such settings takes. */
  branches: { deadIn: Settings; offsets: number[] }[];
  /** Vector constants, which the device copies into memory, and the operands that take their address. */
  pool: { words: number[]; offsets: number[] };
  /** The memory that each thread needs for the program's arrays. */
  frameBytes: number;
}

/** One WESL module with entry points, built for both back ends. A device loads only its own build. */
export interface Program {
  name: string;
  gpu(): Promise<GpuProgram>;
  cpu(): Promise<CpuProgram>;
}
