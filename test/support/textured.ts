import { writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { image } from './gltf.ts';

/** Writes an OBJ, and beside it an MTL of the same name and the texture. */
export async function writeTile(file, texture) {
  const library = file.replace(/obj$/, 'mtl');
  writeFileSync(file, `mtllib ${basename(library)}\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n`);
  writeFileSync(library, `newmtl a\nmap_Kd ${texture}\n`);
  await image(1, 1, [200])
    .png()
    .toFile(join(dirname(file), texture));
  return file;
}
