// Lists the files that match a glob. Glob libraries pass over what they cannot name or reach, which a batch must report.
import { isUtf8 } from 'node:buffer';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import picomatch from 'picomatch';
import { InputError } from '../api/index.ts';
import { systemReason } from '../api/internal.ts';

export interface Found {
  /** From the root, with forward slashes. */
  name: string;
  /** Why it cannot be read. */
  fault?: string;
  /** It has a fault, and may be a folder of models. */
  mayBeFolder?: boolean;
}

const NOT_UTF8 = { problem: 'its name is not UTF-8', remedy: 'Rename it, as convmv -f latin1 -t utf8 does' };
const DANGLING = { problem: 'it is a link that leads nowhere', remedy: 'Mend or remove the link' };

export async function walk(root: string, pattern: string): Promise<Found[]> {
  const matches = picomatch(pattern);
  const steps = pattern.split('/');
  const wantsHidden = /(^|[/{,(|])\./.test(pattern);
  /** Whether a match can lie in that folder. */
  const leadsOn = (name: string): boolean => {
    if (/\{[^}]*\//.test(pattern)) return true;
    const depth = name.split('/').length;
    const deep = steps.slice(0, depth).indexOf('**');
    return deep >= 0 || (depth < steps.length && picomatch.isMatch(name, steps.slice(0, depth).join('/')));
  };
  const found: Found[] = [];
  const note = (name: string, fault: { problem: string }, mayBeFolder?: boolean): void =>
    void found.push({ name, fault: new InputError({ file: join(root, name), ...fault }).message, mayBeFolder });

  /** `above` are the real folders on the way here, which a link must not lead back to. */
  async function visit(folder: Buffer, prefix: string, above: string[]): Promise<void> {
    const real = await realpath(folder, 'latin1');
    if (above.includes(real)) return;
    for (const entry of await readdir(folder, { encoding: 'buffer' })) {
      const name = prefix + entry.toString(isUtf8(entry) ? 'utf8' : 'latin1');
      if (entry.toString().startsWith('.') && !wantsHidden) continue;
      const path = Buffer.concat([folder, Buffer.from(sep), entry]);
      const status = await stat(path).catch(() => undefined);
      if (!status) {
        const mayBeFolder = !entry.includes('.') && leadsOn(name);
        if (mayBeFolder || matches(name)) note(name, DANGLING, mayBeFolder);
      } else if (status.isDirectory()) {
        if (!leadsOn(name)) continue;
        await visit(path, `${name}/`, [...above, real]).catch((error) =>
          note(name, { problem: `the folder cannot be read: ${systemReason(error)}` }, true),
        );
      } else if (matches(name)) {
        if (isUtf8(path)) found.push({ name });
        else note(name, NOT_UTF8);
      }
    }
  }
  await visit(Buffer.from(root), '', []).catch((cause) => {
    throw new InputError({ file: root, problem: `the folder cannot be read: ${systemReason(cause)}` }, { cause });
  });
  return found;
}
