import { InputError } from '../../platform/errors.ts';

/** The file breaks glTF's rules at the JSON pointer `place`. */
export function invalid(file: string, place: string | undefined, problem: string): InputError {
  return new InputError({ file, place, problem, remedy: 'Export the model again' });
}
