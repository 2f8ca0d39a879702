import { InputError } from '../../platform/errors.ts';

/** The file breaks glTF's rules at the JSON pointer `place`. */
export function invalid(file: string, place: string | undefined, problem: string): InputError {
  return new InputError({ file, place, problem, remedy: 'Export the model again' });
}

const SHOWN_CHARACTERS = 60;

/** A value of the file, as a message quotes it. */
export function show(value: unknown): string {
  return String(JSON.stringify(value)).slice(0, SHOWN_CHARACTERS);
}
