import { InputError } from '../errors.ts';
import { OCCT_FILES, OCCT_PACKAGE, type Occt, type OcctOutput } from '../occt.ts';

declare function importScripts(url: string): void;

/** The package is never part of a build, so the site has to serve it. */
export async function startOcct(file: string, output: OcctOutput): Promise<Occt> {
  const [script, wasm] = OCCT_FILES.map((name) => `${location.origin}/${OCCT_PACKAGE}/${name}`);
  try {
    importScripts(script);
    return await Reflect.get(globalThis, 'occtimportjs')({ ...output, locateFile: () => wasm });
  } catch (cause) {
    const problem = `STEP and IGES are read by the optional package ${OCCT_PACKAGE}, which this site does not serve`;
    const remedy = `Install it beside splitray; a site of your own serves its dist folder as /${OCCT_PACKAGE}/`;
    throw new InputError({ file, problem, remedy }, { cause });
  }
}
