// What a page and its engine's worker say to each other.
import { DeviceError, type Fault, InputError, SplitrayError } from '../platform/errors.ts';

export type Method = 'open' | 'load' | 'loadEnvironment' | 'edit' | 'render' | 'pick' | 'frames';

export type Request =
  | { type: 'call'; id: number; method: Method; args: unknown[] }
  /** Asks a call of `frames` for another. */
  | { type: 'next'; id: number }
  | { type: 'abort'; id: number };

/** Cloning an error would lose its class and its fault. */
export interface PostedError {
  name: string;
  message: string;
  fault?: Fault;
}

export type Reply =
  | { type: 'result'; id: number; value: unknown }
  | { type: 'error'; id: number; error: PostedError }
  | { type: 'warning'; message: string };

export function postError(error: unknown): PostedError {
  const { name = 'Error', message = String(error), fault } = error as Partial<SplitrayError>;
  return { name, message, fault };
}

export function reviveError({ name, message, fault }: PostedError): Error {
  if (!fault) return Object.assign(new Error(message), { name });
  return new (name === 'InputError' ? InputError : name === 'DeviceError' ? DeviceError : SplitrayError)(fault);
}
