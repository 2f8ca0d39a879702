import type { Rolldown } from 'tsdown';
import * as z from 'zod/mini';
import { jobSchema } from '../src/job/schema.ts';

/** Every field's type and range. Which fields exclude each other is left to `checkJob`. */
export function jobJsonSchema(): object {
  return { title: 'A splitray job', ...z.toJSONSchema(jobSchema, { target: 'draft-7', io: 'input' }) };
}

/** Writes dist/job.schema.json, for editors and for other languages. */
export function jobSchemaFile(): Rolldown.Plugin {
  return {
    name: 'job-schema',
    generateBundle() {
      const source = `${JSON.stringify(jobJsonSchema(), undefined, 2)}\n`;
      this.emitFile({ type: 'asset', fileName: 'job.schema.json', source });
    },
  };
}
