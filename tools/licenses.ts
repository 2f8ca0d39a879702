import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Rolldown } from 'tsdown';

/** Writes dist/THIRD-PARTY-LICENSES.txt, with the notice of every package that has code in the bundle. */
export function licensesOfBundled(fileName = 'THIRD-PARTY-LICENSES.txt'): Rolldown.Plugin {
  return {
    name: 'licenses-of-bundled',
    generateBundle(_, bundle) {
      const modules = Object.values(bundle).flatMap((output) => (output.type === 'chunk' ? output.moduleIds : []));
      const folders = new Set(
        modules.flatMap((id) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(id)?.[0] ?? []),
      );
      const notices = [...folders].sort().map((folder) => {
        const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
        const license = readdirSync(folder).find((file) => /^licen[cs]e/i.test(file));
        if (!license) throw new Error(`${name} is bundled, but has no licence file`);
        return `${name} ${version}\n\n${readFileSync(join(folder, license), 'utf8').trim()}\n`;
      });
      if (notices.length > 0) this.emitFile({ type: 'asset', fileName, source: notices.join('\n---\n\n') });
    },
  };
}
