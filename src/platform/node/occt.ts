import { createRequire } from 'node:module';
import { InputError } from '../errors.ts';
import { OCCT_PACKAGE, type Occt, type OcctOutput } from '../occt.ts';

const require = createRequire(import.meta.url);

/** The path of a file in the package's `dist`, if that is installed. */
export function occtFile(name: string): string | undefined {
  try {
    return require.resolve(`${OCCT_PACKAGE}/dist/${name}`);
  } catch {
    return undefined;
  }
}

/** A fresh instance, since one never gives its memory back. `file` is the model that needs it. */
export async function startOcct(file: string, output: OcctOutput): Promise<Occt> {
  const script = occtFile(`${OCCT_PACKAGE}.js`);
  if (script) return require(script)(output);
  const problem = `STEP and IGES are read by the optional package ${OCCT_PACKAGE}, which is not installed`;
  throw new InputError({ file, problem, remedy: `Run npm install ${OCCT_PACKAGE} where splitray is installed` });
}
