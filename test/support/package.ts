// The package as a user gets it.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/**
 * Unpacks what `npm pack` makes into a new project in `folder`, beside copies of the examples. In place of a
 * download, it links this clone's copies of the declared dependencies, less those `without`, and of the `tools`.
 */
export function installPackage(folder, { without = [], tools = [] } = {}) {
  const home = join(folder, 'node_modules/splitray');
  mkdirSync(home, { recursive: true });
  const pack = ['pack', '--ignore-scripts', '--silent', '--pack-destination', folder];
  const tarball = execFileSync('npm', pack, { encoding: 'utf8' }).trim().split('\n').at(-1);
  execFileSync('tar', ['xzf', join(folder, tarball), '--strip-components=1', '-C', home]);
  const manifest = JSON.parse(readFileSync(join(home, 'package.json'), 'utf8'));
  for (const name of [...Object.keys(manifest.dependencies).filter((name) => !without.includes(name)), ...tools]) {
    const link = join(folder, 'node_modules', name);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(realpathSync(join('node_modules', name)), link);
  }
  writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
  cpSync(join(home, 'examples'), folder, { recursive: true });
  return { home, manifest };
}
