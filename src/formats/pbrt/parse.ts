// Reads a scene's text, and that of the files it includes, into a description.
import { decodeText } from '../../platform/text.ts';
import { checkLimit } from '../../scene/limits.ts';
import type { ReadOptions, SceneFiles } from '../reader.ts';
import { baseName, blame, joinPaths, nameOf, textPieces } from '../shared/files.ts';
import { LARGEST_FLOAT, quoted } from '../shared/numbers.ts';
import { Description, namesOf } from './description.ts';
import type { Note, Parameter } from './entity.ts';
import { fail, Lexer, type Position, type Statement, whereIs } from './lexer.ts';
import { NAMED_SPECTRA } from './spectra.ts';

/** What opening a file counts as, so that files which each include the next twice meet the limit soon. */
const BYTES_PER_FILE = 2 ** 18;

async function readSpectrum(parameter: Parameter, files: SceneFiles): Promise<Float64Array> {
  const [name] = parameter.strings;
  const bytes = await files
    .read(joinPaths('', name))
    .catch((error) => blame(error, whereIs(parameter), ', or name a spectrum such as "metal-Au-eta"'));
  const numbers = Float64Array.from(
    decodeText(bytes.subarray(0, 2 ** 20))
      .replace(/#.*/g, '')
      .match(/\S+/g) ?? [],
    Number,
  );
  if (numbers.length % 2 === 0 && numbers.every((value) => Math.abs(value) <= LARGEST_FLOAT)) return numbers;
  return fail(parameter, `${quoted(name)} does not hold pairs of a wavelength and a value`);
}

export async function parseScene(files: SceneFiles, note: Note, { limits }: ReadOptions): Promise<Description> {
  const description = new Description(note, limits);
  const open = new Set([baseName(files.name)]);
  let textBytes = 0;
  const checkCount = (count: number, at: Position): void => {
    // The longest lists hold three vertices for each triangle.
    checkLimit('triangles', Math.floor(count / 9) - 1, limits, whereIs(at));
    checkLimit('decompressedBytes', 4 * count, limits, whereIs(at));
  };

  async function include(statement: Statement): Promise<void> {
    const path = joinPaths('', namesOf(statement, 1)[0]);
    if (open.has(path))
      fail(statement, `files include each other in a cycle: ${[...open, path].join(' > ')}`, 'Take this line out');
    checkLimit('nodeDepth', open.add(path).size, limits, whereIs(statement));
    textBytes += BYTES_PER_FILE;
    const { state } = description;
    await parse(path, statement);
    if (statement.directive === 'Import') description.state = state;
    open.delete(path);
  }

  async function parse(path?: string, from?: Position): Promise<void> {
    const file = nameOf(files, path);
    const lexer = new Lexer(file, checkCount);
    const pieces = textPieces(files, path, limits);
    try {
      for (let isDone = false; !isDone; ) {
        const { done = false, value } = await pieces
          .next()
          .catch((error) => (from ? blame(error, whereIs(from)) : Promise.reject(error)));
        isDone = done;
        textBytes += value?.length ?? 0;
        checkLimit('decompressedBytes', textBytes, limits, { file });
        for (const statement of lexer.feed(value)) {
          if (statement.directive === 'Include' || statement.directive === 'Import') await include(statement);
          else description.take(statement);
        }
      }
    } finally {
      await pieces.return(undefined);
    }
  }

  await parse();
  description.finish(files.name);
  const spectra = new Map<string, Float64Array>();
  for (const parameter of description.namedSpectra) {
    const [name] = parameter.strings;
    if (NAMED_SPECTRA.has(name)) continue;
    parameter.numbers = spectra.get(name) ?? (await readSpectrum(parameter, files));
    spectra.set(name, parameter.numbers);
  }
  return description;
}
