import { type Command, Option } from 'commander';
import type { Job, JobBake } from '../api/index.ts';
import { BAKE_FIELDS, BAKED_MAPS } from '../api/internal.ts';
import { flagValue, jobOptions } from './flags.ts';
import { addRunOptions, machineOptions, type RenderFlags, runCommand } from './render.ts';

const FLAGS: Record<keyof JobBake, [flag: string, help: string]> = {
  map: ['--map <name>', `${BAKED_MAPS.join(', ')}; default: color, the model as it is lit`],
  instance: ['--instance <names>', 'the nodes to bake, by name, glob or JSON list; default: all'],
  from: ['--from <names>', 'for normals: the nodes that hold the detail'],
  distance: ['--distance <length>', 'how far occlusion, or --from, is looked for'],
  uvSet: ['--uv-set <number>', "bake into this UV set of the model's own"],
  unwrap: ['--unwrap', 'make a new UV set, even if the model has a usable one'],
  atlases: ['--atlases <count>', 'spread the model over this many maps'],
  margin: ['--margin <texels>', 'around each chart; default: 1, and from 4 on the maps get mipmaps'],
  vertexColors: ['--vertex-colors', "put the map into the vertices' colours"],
};

/** These flags of a job do nothing for a map, and are left out of the help. */
const PICTURE_GROUPS = ['Camera:', 'Many pictures:'];

function withBake(job: Job, given: Record<string, unknown>): Job {
  const fields = Object.entries(FLAGS).flatMap(([field, [flag]]) => {
    const text = given[field]?.toString();
    const schema = BAKE_FIELDS[field as keyof JobBake];
    return text === undefined ? [] : [[field, flagValue<unknown>(flag.split(' ')[0], schema, text)]];
  });
  return { ...job, bake: { ...job.bake, ...Object.fromEntries(fields) } };
}

export function addBakeCommand(program: Command): void {
  const command = program
    .command('bake')
    .description('bake light, occlusion, normals or materials into a model for the web')
    .argument('<scene>', 'a model of any format that is read, or a .json job')
    .requiredOption('-o, --output <file>', 'a .glb with the maps wired in, or a picture of the map alone');
  for (const [flag, help] of Object.values(FLAGS)) command.addOption(new Option(flag, help).helpGroup('Baking:'));
  addRunOptions(command).action((input: string, flags: RenderFlags) =>
    runCommand(input, flags, (job) => withBake(job, flags)),
  );
  for (const option of [...jobOptions(), ...machineOptions()]) {
    command.addOption(PICTURE_GROUPS.includes(option.helpGroupHeading ?? '') ? option.hideHelp() : option);
  }
}
