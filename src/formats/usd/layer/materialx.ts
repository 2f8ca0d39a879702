// A MaterialX document as a layer. As in OpenUSD, its materials are the prims in /MaterialX/Materials.
import type { SceneFiles } from '../../reader.ts';

/** Marks a prim as the material of that name in the document that its layer stands for. */
export const MATERIALX_NAME = 'splitray:materialx';

/** The layer's text. */
export async function materialXLayer(files: SceneFiles, path: string): Promise<Uint8Array> {
  const { materialNamesIn } = await import('../../materialx/read.ts');
  const prims = (await materialNamesIn(files, path)).map(
    (name) => `def Material "${name.replace(/\W/g, '_')}" { string ${MATERIALX_NAME} = ${JSON.stringify(name)} }`,
  );
  return new TextEncoder().encode(
    `#usda 1.0\n(defaultPrim = "MaterialX")\ndef "MaterialX" { def "Materials" {\n${prims.join('\n')}\n} }\n`,
  );
}
