// Walks the stage, and makes a node of each prim that is rendered, with a track if anything about it moves.
import type { AssetNode, NodeState, Track } from '../../../scene/asset.ts';
import { checkLimit } from '../../../scene/limits.ts';
import { multiply } from '../../../scene/matrix.ts';
import type { Matrix4 } from '../../../scene/scene.ts';
import type { Attribute } from '../compose/attribute.ts';
import type { Moment, Prim } from '../compose/prim.ts';
import { readCamera } from './camera.ts';
import { type Copies, type Prototype, prototypesOf } from './instancer.ts';
import { LAMP_TYPE, readLamp, readProfile } from './lights.ts';
import { isDrawn, type Meshes, type MeshState } from './meshes.ts';
import { invalid, type Place, placeBelow, placeOf, REST, type Reading, whereIs } from './reading.ts';
import { parentFromPrim } from './transforms.ts';

/** They are read through the prims that use them, or play no part in a picture. */
const UNSHOWN_TYPE = /^(Material|Shader|NodeGraph|GeomSubset|SkelAnimation|BlendShape|Render[A-Z]\w*)$/;
const UNREAD_TYPE = /^(Nurbs\w+|HermiteCurves|TetMesh|GenerativeProcedural|ParticleField\w*|\w+Light(Filter)?)$/;

/** What a prim has from those above it. */
interface Above {
  node?: number;
  depth: number;
  purpose: string;
  isHidden: boolean;
  /** Within a prototype. Nodes there stay in the instancer's space, and the copies carry their transforms. */
  copiesAt?: (time: Moment) => Copies;
}

function product(outer: Copies, inner: Copies): Copies {
  return outer.flatMap((first) => inner.map((second) => first && second && multiply(first, second)));
}

const isShown = ({ specifier, typeName }: Prim): boolean => specifier === 'def' && !UNSHOWN_TYPE.test(typeName);

export class NodeMaker {
  readonly nodes: AssetNode[] = [];
  readonly tracks: Track[] = [];
  readonly domes: Place[] = [];
  /** The attributes that the tracks follow. */
  readonly moving: Attribute[] = [];
  readonly #reading: Reading;
  readonly #meshes: Meshes;
  readonly #counts = new Map<Prim, number | 'counting'>();
  readonly #prototypes = new Map<Prim, Prototype[]>();

  constructor(reading: Reading, meshes: Meshes) {
    this.#reading = reading;
    this.#meshes = meshes;
  }

  async addStage(): Promise<void> {
    const { root } = this.#reading;
    await this.#count(root);
    await this.#addChildren({ prim: root, path: '' }, { depth: 0, purpose: 'default', isHidden: false });
  }

  /** Instancers of instancers multiply, so their copies are counted before any is made. */
  async #count(prim: Prim): Promise<number> {
    const known = await this.#counts.get(prim);
    if (known === 'counting') throw invalid(prim, 'it is a prototype of an instancer within itself, which is a cycle');
    if (known !== undefined) return known;
    this.#counts.set(prim, 'counting');
    let count = Number(isDrawn(prim.typeName));
    if (prim.typeName === 'PointInstancer') {
      const prototypes = prototypesOf(prim, this.#reading);
      this.#prototypes.set(prim, prototypes);
      for (const prototype of prototypes) count += prototype.count * Math.max(await this.#count(prototype.prim), 1);
    } else for (const child of prim.children.values()) if (isShown(child)) count += await this.#count(child);
    checkLimit('instances', count, this.#reading.limits, whereIs(prim));
    this.#counts.set(prim, count);
    return count;
  }

  async #addChildren(place: Place, above: Above): Promise<void> {
    for (const child of place.prim.children.values())
      if (isShown(child)) await this.#add(placeBelow(place, child), above);
  }

  async #add(place: Place, above: Above): Promise<void> {
    const { prim } = place;
    const { typeName } = prim;
    const { note, limits, timeCodesPerSecond } = this.#reading;
    checkLimit('nodeDepth', above.depth + 1, limits, whereIs(prim));
    const purpose = prim.at(REST).text('purpose') ?? above.purpose;
    const isRendered = purpose === 'default' || purpose === 'render';
    const isLamp = LAMP_TYPE.test(typeName);
    const isDome = /^DomeLight(_1)?$/.test(typeName);
    if (isRendered && !isLamp && !isDome && UNREAD_TYPE.test(typeName))
      note(prim, `${typeName} prims are not rendered`);
    if (isLamp && above.copiesAt) note(prim, "lights in a point instancer's prototypes are left out");
    if (isDrawn(typeName) && prim.apiSchemas.includes('MeshLightAPI'))
      note(prim, "a mesh light glows only by its material's emissiveColor");

    // Waiting also unwinds the stack, however deep the prims nest.
    const meshAt = await (isRendered && isDrawn(typeName) ? this.#meshes.follow(place) : undefined);
    const profile = isLamp && isRendered ? await readProfile(place, this.#reading) : undefined;
    const { copiesAt: outer } = above;
    const copiesAt =
      outer &&
      ((time: Moment): Copies => {
        const own = parentFromPrim(place, time);
        return own ? product(outer(time), [own]) : outer(time);
      });
    const stateAt = (at: Moment): NodeState => ({
      hidden: typeName !== '' && at.text('visibility') === 'invisible',
      parentFromNode: outer ? undefined : parentFromPrim(place, at),
      ...(meshAt && this.#shown(meshAt(at), copiesAt?.(at))),
      lamp: isLamp && isRendered && !outer ? readLamp(place, at, this.#reading, profile) : undefined,
      camera: typeName === 'Camera' && !outer ? readCamera(place, at, this.#reading) : undefined,
    });
    const restTime = prim.at(REST);
    const rest = stateAt(restTime);
    const moving = restTime.used.filter(({ varies }) => varies);
    // A mesh that is empty at first would get no id, unless it is hidden then.
    const comesLater = meshAt && prim.attribute('points')?.varies && !restTime.numbers('points');
    const node =
      this.nodes.push({
        ...rest,
        hidden: rest.hidden || comesLater,
        name: prim.name,
        parent: above.node,
        place: place.path,
      }) - 1;
    if (moving.length > 0) this.tracks.push({ node, at: (seconds) => stateAt(prim.at(seconds * timeCodesPerSecond)) });
    for (const attribute of moving) this.moving.push(attribute);

    const here = { node, purpose, copiesAt, depth: above.depth + 1, isHidden: above.isHidden || Boolean(rest.hidden) };
    if (isDome && isRendered && !here.isHidden) this.domes.push(place);
    if (typeName !== 'PointInstancer') return this.#addChildren(place, here);
    for (const prototype of this.#prototypes.get(prim) ?? []) {
      const within = (time: Moment): Copies =>
        copiesAt ? product(copiesAt(time), prototype.copiesAt(time)) : prototype.copiesAt(time);
      await this.#add(placeOf(prototype.prim, place), { ...here, copiesAt: within });
    }
  }

  #shown({ mesh, primFromMesh }: MeshState, copies?: Copies): NodeState {
    const own: Matrix4[] | undefined = primFromMesh && [primFromMesh];
    return { mesh, copies: copies && own ? product(copies, own) : (copies ?? own) };
  }
}
