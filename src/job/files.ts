// The one list of the places where a job names a file.
import type { Job } from './job.ts';
import type { JobMaterial, Staging } from './staging.ts';

export type FileKind = 'model' | 'map' | 'cameras' | 'image' | 'ies' | 'backplate' | 'materialx' | 'preset';

export interface JobFile {
  path: string;
  kind: FileKind;
  /** The field that names it. */
  place: string;
}

type Change = (path: string, file: JobFile) => string;
type Visit = (path: string, kind: FileKind, place: string) => string;

function mapValues<Value>(
  record: Record<string, Value>,
  change: (value: Value, key: string) => Value,
): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, value && change(value, key)]));
}

function mapMaterial(material: JobMaterial, visit: Visit, place: string): JobMaterial {
  const mapped = { ...material };
  if (material.file) mapped.file = visit(material.file, 'materialx', `${place}.file`);
  if (material.logo) mapped.logo = { ...material.logo, file: visit(material.logo.file, 'image', `${place}.logo.file`) };
  if (material.textures) {
    mapped.textures = mapValues(material.textures, (texture, slot) => {
      const image = (path: string): string => visit(path, 'image', `${place}.textures.${slot}`);
      return typeof texture === 'string' ? image(texture) : texture && { ...texture, file: image(texture.file) };
    });
  }
  return mapped;
}

function mapStaging<Fields extends Staging>(staging: Fields, visit: Visit, prefix: string): Fields {
  const { objects, materials, instances } = staging;
  const mapped = { ...staging };
  if (objects) {
    mapped.objects = objects.map((object, at) => ({
      ...object,
      scene: visit(object.scene, 'model', `${prefix}objects[${at}].scene`),
    }));
  }
  if (materials) {
    mapped.materials = mapValues(materials, (material, key) =>
      mapMaterial(material, visit, `${prefix}materials.${key}`),
    );
  }
  if (instances) {
    mapped.instances = mapValues(instances, (instance, key) =>
      instance.material
        ? { ...instance, material: mapMaterial(instance.material, visit, `${prefix}instances.${key}.material`) }
        : instance,
    );
  }
  return mapped;
}

/** `job` with each of its files' paths changed. It gains no fields. */
export function mapJobFiles<Fields extends Job>(job: Fields, change: Change): Fields {
  const visit: Visit = (path, kind, place) => change(path, { path, kind, place });
  const { environment, cameras, variants, random } = job;
  const scene = job.scene && visit(job.scene, 'model', 'scene');
  const mapped = mapStaging(job, visit, '');
  if (scene) mapped.scene = scene;
  if (job.extends) mapped.extends = [job.extends].flat().map((path) => visit(path, 'preset', 'extends'));
  if (environment?.file)
    mapped.environment = { ...environment, file: visit(environment.file, 'map', 'environment.file') };
  if (typeof cameras === 'string') mapped.cameras = visit(cameras, 'cameras', 'cameras');
  if (random?.light?.files) {
    const files = random.light.files.map((path, at) => visit(path, 'map', `random.light.files[${at}]`));
    mapped.random = { ...random, light: { ...random.light, files } };
  }
  if (job.lights) {
    mapped.lights = job.lights.map((light, at) =>
      'ies' in light && light.ies ? { ...light, ies: visit(light.ies, 'ies', `lights[${at}].ies`) } : light,
    );
  }
  if (job.backplate) mapped.backplate = visit(job.backplate, 'backplate', 'backplate');
  if (variants) mapped.variants = mapValues(variants, (variant, key) => mapStaging(variant, visit, `variants.${key}.`));
  return mapped;
}

/** `scene` comes first. A file that is named twice is listed twice. */
export function jobFiles(job: Job): JobFile[] {
  const files: JobFile[] = [];
  mapJobFiles(job, (path, file) => {
    files.push(file);
    return path;
  });
  return files;
}

/** The file that stands for the job in messages and reports. */
export function mainModelOf(job: Job): string {
  return jobFiles(job).find(({ kind }) => kind === 'model')?.path ?? 'the job';
}
