// Which material is bound to a prim, directly or through a collection.
import { isWithin } from '../compose/paths.ts';
import type { Prim } from '../compose/prim.ts';
import { primAt } from '../compose/stage.ts';
import { type Place, REST, type Reading, upFrom } from './reading.ts';

/** Best first. The empty one is for all purposes. */
const PURPOSES = ['full', '', 'preview'];

interface Binding {
  purpose: string;
  material: Prim;
  /** It wins over the bindings of descendants. */
  isStrong: boolean;
  /** Without it, the binding is direct. */
  collection?: Collection;
}

/** Whether each listed path is in or out. A descendant goes by the nearest that is listed, if the collection expands. */
interface Collection {
  listed: Map<string, boolean>;
  expands: boolean;
}

function includes({ listed, expands }: Collection, path: string): boolean {
  for (let above = path; ; above = above.slice(0, above.lastIndexOf('/'))) {
    const isIn = listed.get(above);
    if (isIn !== undefined || !expands || above === '') return isIn ?? false;
  }
}

export class Bindings {
  readonly #reading: Reading;
  readonly #known = new Map<Prim, Binding[]>();

  constructor(reading: Reading) {
    this.#reading = reading;
  }

  materialOf(place: Place): Prim | undefined {
    for (const purpose of PURPOSES) {
      let winner: Binding | undefined;
      for (const { prim, path } of upFrom(place)) {
        // A prototype's collections name the prims of its first instance.
        const spelled = isWithin(place.path, path) ? prim.path + place.path.slice(path.length) : place.path;
        const binding = this.#bindingsOn(prim).find(
          ({ purpose: own, collection }) => own === purpose && (!collection || includes(collection, spelled)),
        );
        if (binding && (!winner || binding.isStrong)) winner = binding;
      }
      if (winner) return winner.material;
    }
    return undefined;
  }

  /** Those of collections first, as they are stronger. */
  #bindingsOn(prim: Prim): Binding[] {
    const bindings =
      this.#known.get(prim) ??
      prim.propertyNames('material:binding').flatMap((name) => this.#binding(prim, name) ?? []);
    this.#known.set(
      prim,
      bindings.sort((a, b) => Number(!a.collection) - Number(!b.collection)),
    );
    return bindings;
  }

  #binding(prim: Prim, name: string): Binding | undefined {
    const { root, note } = this.#reading;
    const [kind = '', ...rest] = name.split(':').slice(2);
    const targets = prim.targets(name);
    const target = targets.find((path) => !path.includes('.'));
    const material = primAt(root, target);
    if (!material) {
      if (target) note(prim, `the material ${target} is not there, so its binding is ignored`);
      return undefined;
    }
    const isStrong = prim.metadata('bindMaterialAs', name) === 'strongerThanDescendants';
    if (kind !== 'collection') return { purpose: kind, material, isStrong };
    const collection = this.#collection(targets.find((path) => path.includes('.')) ?? '');
    return { purpose: rest.length > 1 ? rest[0] : '', material, isStrong, collection };
  }

  #collection(first: string): Collection {
    const collection: Collection = { listed: new Map(), expands: true };
    const paths = new Set([first]);
    for (const path of paths) {
      const [owner, name] = [primAt(this.#reading.root, path), path.split('.')[1]];
      if (!owner) continue;
      const at = owner.at(REST);
      if (path === first) collection.expands = at.text(`${name}:expansionRule`) !== 'explicitOnly';
      if (owner.propertyNames(`${name}:membershipExpression`).length > 0) {
        this.#reading.note(owner, 'collections that are given by an expression are not read');
      }
      const list = (member: string, isIn: boolean): unknown =>
        collection.listed.has(member) || collection.listed.set(member, isIn);
      for (const member of owner.targets(`${name}:excludes`)) list(member, false);
      if (at.number(`${name}:includeRoot`)) list('', true);
      for (const member of owner.targets(`${name}:includes`)) {
        if (member.includes('.collection:')) paths.add(member);
        else list(member, true);
      }
    }
    return collection;
  }
}
