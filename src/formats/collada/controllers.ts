// Skins and morphs.
import type { MorphTarget } from '../../scene/asset.ts';
import { identity, multiply } from '../../scene/matrix.ts';
import type { Matrix4 } from '../../scene/scene.ts';
import { Bindings } from '../shared/bindings.ts';
import { valuesAt } from '../shared/corner-mesh.ts';
import { isSound } from '../shared/transforms.ts';
import { childOf, childrenOf, type XmlElement } from '../shared/xml.ts';
import { type ColladaDocument, inputOf, numbersIn } from './document.ts';
import { type ColladaGeometry, positionsOf } from './geometry.ts';

/** The file's matrices go row by row. */
export function matrixOf(values: ArrayLike<number>, first = 0): number[] {
  return identity().map((fixed, at) => (at % 4 === 3 ? fixed : values[first + 4 * (at % 4) + (at >> 2)]));
}

export interface ColladaSkin {
  /** Joint 0 carries what no joint moves, from the bind shape to the node. These follow it. */
  jointNames: string[];
  jointFromMesh: Matrix4[];
  bindings: Bindings;
}

export function readSkin(skin: XmlElement, pointCount: number, document: ColladaDocument): ColladaSkin {
  const [joints, list] = [childOf(skin, 'joints'), childOf(skin, 'vertex_weights')];
  const [binds, jointInput, weightInput] = [
    inputOf(joints, 'INV_BIND_MATRIX'),
    inputOf(list, 'JOINT'),
    inputOf(list, 'WEIGHT'),
  ];
  if (!binds || !jointInput || !weightInput)
    throw document.fault(skin, 'a skin needs joints, their matrices and weights');
  const jointNames = document.names(inputOf(joints, 'JOINT'));
  const stored = numbersIn(childOf(skin, 'bind_shape_matrix'));
  const bindShape = stored.length > 0 ? matrixOf(stored) : identity();
  const { values } = document.source(binds);
  const jointFromMesh = [bindShape, ...jointNames.map((_, joint) => multiply(matrixOf(values, 16 * joint), bindShape))];
  if (!jointFromMesh.every(isSound)) throw document.fault(skin, 'each joint needs a finite inverse bind matrix');

  const [weights, pairs] = [document.source(weightInput).values, numbersIn(childOf(list, 'v'))];
  const [jointOffset, weightOffset] = [jointInput, weightInput].map(({ attributes }) => Number(attributes.offset));
  const width = childrenOf(list, 'input').length;
  const bindings = new Bindings(pointCount);
  let at = 0;
  for (const [point, count] of numbersIn(childOf(list, 'vcount')).entries()) {
    const end = at + width * count;
    if (!(end <= pairs.length)) throw document.fault(skin, 'it declares more weights than it holds');
    for (; at < end; at += width) {
      const joint = pairs[at + jointOffset];
      if (!(joint >= -1 && joint < jointNames.length))
        throw document.fault(skin, `joint ${joint} is out of range for ${jointNames.length} joints`);
      bindings.add(point, joint + 1, weights[pairs[at + weightOffset]]);
    }
  }
  return { jointNames, jointFromMesh, bindings };
}

export interface ColladaMorph {
  weights: number[];
  /** The id by which animations reach the weights. */
  weightsId: string;
  targetsFor(vertexPoints: Uint32Array): MorphTarget[];
}

export function readMorph(
  morph: XmlElement,
  { positions: base }: ColladaGeometry,
  document: ColladaDocument,
): ColladaMorph {
  const list = childOf(morph, 'targets');
  const weightInput = inputOf(list, 'MORPH_WEIGHT');
  const given = weightInput ? document.source(weightInput).values : [];
  const shapes = document
    .names(inputOf(list, 'MORPH_TARGET'))
    .map((id) => positionsOf(document.find(id, 'geometry'), document));
  const baseShare = morph.attributes.method === 'RELATIVE' ? 0 : 1;
  return {
    weights: shapes.map((_, at) => given[at] || 0),
    weightsId: weightInput?.attributes.source?.replace(/^#/, '') ?? '',
    targetsFor(vertexPoints) {
      document.report.add('decompressedBytes', 12 * shapes.length * vertexPoints.length);
      const rest = valuesAt(base, vertexPoints, 3);
      return shapes.map((shape) => {
        if (shape?.count !== base.count)
          throw document.fault(morph, `each target should be a mesh of ${base.count} vertices`);
        return { positions: valuesAt(shape, vertexPoints, 3).map((value, at) => value - baseShare * rest[at]) };
      });
    },
  };
}
