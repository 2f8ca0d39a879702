// The things in a scene that get labels.
import type { Job } from '../job/job.ts';
import { InputError } from '../platform/errors.ts';
import { identity, multiply } from '../scene/matrix.ts';
import { sameItems } from '../scene/same.ts';
import type { Matrix4 } from '../scene/scene.ts';
import { type Cast, stemOf } from './cast.ts';

/** A mask holds 16 bits. */
const MOST_SUBJECTS = 65_535;

export interface Subject {
  name: string;
  path: string;
  category: string;
  /** Its position in the tree. The whole of the job's `scene` has none. */
  node?: number;
  /** Of its instances. No two subjects share one. */
  ids: number[];
}

export interface PlacedSubject extends Subject {
  worldFromSubject: Matrix4;
}

function listed({ labels, scene = '' }: Job, cast: Cast): Subject[] {
  const subjectAt = (node: number, category: string): Subject => {
    const { name, path } = cast.tree[node];
    return { name, path, category, node, ids: cast.idsBelow([node]) };
  };
  if (typeof labels === 'object') {
    return Object.entries(labels).flatMap(([category, keys]) => {
      const nodes = [keys].flat().flatMap((key) => cast.findNodes(key, `labels.${category}`));
      return cast.topmost(nodes).map((node) => subjectAt(node, category));
    });
  }
  const { groups } = cast;
  if (groups.length > 0) return groups.map(({ node, object }) => subjectAt(node, stemOf(object.scene)));
  return [{ name: stemOf(scene), path: '/', category: stemOf(scene), ids: [...cast.instanceNames.keys()] }];
}

/** Where subjects overlap, the later one has the instances. */
export function subjectsOf(job: Job, cast: Cast): Subject[] {
  const subjects = listed(job, cast);
  if (subjects.length > MOST_SUBJECTS) {
    const problem = `a picture has at most ${MOST_SUBJECTS} labels, and these names stand for ${subjects.length}`;
    throw new InputError({ place: 'labels', problem, remedy: 'Name groups of them' });
  }
  const owners = new Map(subjects.flatMap((subject) => subject.ids.map((id) => [id, subject])));
  return subjects.map((subject) => ({ ...subject, ids: subject.ids.filter((id) => owners.get(id) === subject) }));
}

/** `normalizing` moved the whole scene, and then `moves` some of its instances. */
export function placeSubjects(
  subjects: Subject[],
  worldFromNode: (node: number) => Matrix4,
  normalizing: Matrix4 = identity(),
  moves?: ReadonlyMap<number, Matrix4>,
): PlacedSubject[] {
  return subjects.map((subject) => {
    const { node, ids } = subject;
    const still = multiply(normalizing, node === undefined ? identity() : worldFromNode(node));
    // A group whose parts went their own ways stays where it was.
    const move =
      ids.every((id) => moves?.has(id) && sameItems(moves.get(id) ?? [], moves.get(ids[0]) ?? [])) &&
      moves?.get(ids[0]);
    return { ...subject, worldFromSubject: move ? multiply(move, still) : still };
  });
}
