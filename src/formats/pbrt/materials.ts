// Makes one material for each way in which shapes combine a finish, a glow, media and a cut-out.
import * as g from '../../scene/graph/build.ts';
import { bumpedNormal } from '../../scene/graph/bump.ts';
import type { GraphNode } from '../../scene/graph/graph.ts';
import { FACTORS, type Inputs, withInputs } from '../../scene/graph/inputs.ts';
import { checkProgramSize } from '../../scene/graph/program.ts';
import { createMaterial, type GraphFactor, type Material } from '../../scene/material.ts';
import type { Medium } from '../../scene/medium.ts';
import { imagePaint } from '../shared/image-paint.ts';
import { quoted } from '../shared/numbers.ts';
import { bake, placeImage } from '../shared/paint.ts';
import type { Description, Placed, Reference } from './description.ts';
import { Entity } from './entity.ts';
import { FINISHES, type Finish, matte } from './finishes.ts';
import { fail, whereIs } from './lexer.ts';
import { glowOf } from './lights.ts';
import { convertMedium } from './media.ts';
import { tabulated } from './tabulate.ts';
import { type Textures, UPRIGHT } from './textures.ts';

const INTERFACES = ['interface', '', 'none'];
const OF_VERSION_3 = /^(matte|plastic|glass|metal|mirror|substrate|uber|translucent|disney|fourier|kdsubsurface)$/;
const DEEPEST_MIX = 8;

/** Cuts constants to the range from 0 to 1, and makes plain textures where it can. */
function folded(inputs: Inputs): Inputs {
  const entries = Object.entries(inputs).map(([input, value]) => {
    const rule = FACTORS[input as GraphFactor];
    if (!rule || value === undefined) return [input, value];
    if (g.constantOf(value)) return [input, g.clamp(value)];
    return [input, rule.channel === undefined ? tabulated(value, 'srgb') : g.swizzle(tabulated(value, 'linear'), 0)];
  });
  return Object.fromEntries(entries);
}

export class Materials {
  readonly list: Material[] = [];
  readonly #description: Description;
  readonly #textures: Textures;
  readonly #finishes = new Map<Entity, Finish>();
  readonly #media = new Map<Entity, Medium | undefined>();
  readonly #identities = new Map<object | undefined, number>();
  readonly #indices = new Map<string, number>();

  constructor(description: Description, textures: Textures) {
    this.#description = description;
    this.#textures = textures;
  }

  medium(reference: Reference | undefined): Medium | undefined {
    if (!reference) return undefined;
    const entity = this.#description.media.get(reference.name);
    if (!entity) fail(reference.at, `there is no medium ${quoted(reference.name)}`, 'Define it with MakeNamedMedium');
    if (!this.#media.has(entity)) this.#media.set(entity, convertMedium(entity));
    return this.#media.get(entity);
  }

  /** The index of a shape's material. `area` gives that of one of its faces, for a light that is given by its power. */
  async indexFor({ entity, state }: Placed, area: () => number): Promise<number> {
    const source = state.material instanceof Entity ? state.material : state.material && this.#named(state.material);
    const alpha = (await this.#textures.value(entity, 'alpha', 'float')) ?? g.node(1);
    const height = entity.kind === 'plymesh' ? await this.#textures.value(entity, 'displacement', 'float') : undefined;
    // The picture decides how finely it is diced.
    if (height) entity.pass('edgelength');
    const [inside, outside] = [this.medium(state.inside), this.medium(state.outside)];
    const { areaLight } = state;
    const glowingArea = areaLight?.number('power') === undefined ? 0 : area();
    const values = [alpha, height].map((value) => value && (g.constantOf(value)?.[0] ?? `#${this.#identityOf(value)}`));
    const key = [
      ...[source, areaLight, inside, outside].map((part) => this.#identityOf(part)),
      ...values,
      glowingArea,
    ].join();
    const known = this.#indices.get(key);
    if (known !== undefined) return known;

    const name = state.material && 'name' in state.material ? state.material.name : (source?.kind ?? 'default');
    const material = this.#dress(name, source ? await this.#finishOf(source, []) : matte(), alpha, height);
    checkProgramSize(material, () => whereIs((source ?? entity).at));
    // With one medium on both sides, pbrt leaves a ray in whichever it was.
    if (inside !== outside) material.media = { inside, outside };
    if (areaLight && material.isInterface) areaLight.note('it does not glow on an "interface" material');
    else if (areaLight) {
      const { texture, ...glow } = await glowOf(areaLight, this.#textures, glowingArea);
      Object.assign(material, glow);
      if (material.alpha === 0) material.glowsUnseen = true;
      if (texture) material.textures.emissive = texture;
    }
    this.#indices.set(key, this.list.length);
    return this.list.push(material) - 1;
  }

  #identityOf(part: object | undefined): number {
    if (!this.#identities.has(part)) this.#identities.set(part, this.#identities.size);
    return this.#identities.get(part) ?? 0;
  }

  #named({ name, at }: Reference): Entity {
    return (
      this.#description.materials.get(name) ??
      fail(at, `there is no material ${quoted(name)}`, 'Define it with MakeNamedMaterial')
    );
  }

  #dress(name: string, { inputs, ...values }: Finish, alpha: GraphNode, height?: GraphNode): Material {
    const isOpaque = (g.constantOf(alpha)?.[0] ?? 0) >= 1;
    const plain = createMaterial({
      name,
      metallic: 0,
      doubleSided: true,
      ...values,
      alphaMode: isOpaque ? 'opaque' : 'blend',
    });
    const material = withInputs(plain, {
      ...folded({ ...inputs, alpha }),
      displacement: height && g.multiply(g.geometry('normal', 'object'), height),
    });
    return material.mix
      ? { ...material, transmission: 0, mix: { ...material.mix, amount: material.transmission } }
      : material;
  }

  /** `within` lists the mixes that lead to it. */
  async #finishOf(entity: Entity, within: Entity[]): Promise<Finish> {
    if (within.includes(entity)) entity.fail('it is a mix of itself');
    if (within.length > DEEPEST_MIX) entity.fail(`it lies more than ${DEEPEST_MIX} mixes deep`);
    const finish = this.#finishes.get(entity) ?? (await this.#convert(entity, within));
    this.#finishes.set(entity, finish);
    return finish;
  }

  async #convert(entity: Entity, within: Entity[]): Promise<Finish> {
    if (INTERFACES.includes(entity.kind)) return { ...matte(), isInterface: true };
    if (OF_VERSION_3.test(entity.kind)) entity.fail('it belongs to pbrt-v3', 'Convert the scene with "pbrt --upgrade"');
    const convert = FINISHES.get(entity.kind);
    if (!convert && entity.kind !== 'mix') {
      entity.note('a diffuse material takes its place');
      return matte(await this.#textures.value(entity, 'reflectance', 'spectrum'));
    }
    const finish = convert ? await convert(entity, this.#textures) : await this.#mix(entity, within);
    const image = convert && (await this.#textures.image(entity, 'normalmap'));
    if (image) {
      const layout = { ...UPRIGHT, wrap: 'repeat', filter: 'linear' } as const;
      const normal =
        'rgb' in image ? bake(imagePaint(image, { ...layout, encoding: 1 }), 'linear') : placeImage(image, layout);
      finish.textures = { ...finish.textures, normal };
    }
    // pbrt only tilts the normals by a material's displacement, and only if there is no normal map.
    const height =
      convert &&
      entity.find('displacement', 'texture') &&
      (await this.#textures.value(entity, 'displacement', 'float'));
    if (height && !image && !g.constantOf(height)) {
      const normal = bumpedNormal(height);
      finish.inputs = { ...finish.inputs, normal, clearcoatNormal: finish.clearcoat ? normal : undefined };
    }
    entity.finish();
    return finish;
  }

  async #mix(entity: Entity, within: Entity[]): Promise<Finish> {
    const names = entity.find('materials', 'string');
    if (names?.strings.length !== 2) entity.fail('it needs two names in "string materials"');
    const indices: number[] = [];
    for (const name of names.strings) {
      const part = await this.#finishOf(this.#named({ name, at: names }), [...within, entity]);
      if (part.isInterface) entity.note('an "interface" in a mix is diffuse');
      indices.push(this.list.push(this.#dress(name, { ...part, isInterface: undefined }, g.node(1))) - 1);
    }
    // A mix keeps its amount's texture or graph as that of transmission.
    const transmission = (await this.#textures.value(entity, 'amount', 'float')) ?? 0.5;
    return {
      specular: 0,
      inputs: { baseColor: 0.5, transmission },
      mix: { first: indices[0], second: indices[1], amount: 1 },
    };
  }
}
