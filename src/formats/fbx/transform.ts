// A model's place in its parent: pivots, offsets, rotation orders, and the three ways of inheriting scale.
import {
  add,
  fromColumns,
  identity,
  invert,
  multiply,
  scale,
  subtract,
  transformDirection,
} from '../../scene/matrix.ts';
import type { Matrix4, Vec3 } from '../../scene/scene.ts';
import { product, rotation, scaling, translation } from '../shared/transforms.ts';
import type { FbxDocument, FbxObject } from './document.ts';

/** An object's properties, at rest or at a moment of a clip. */
export type Moment = Pick<FbxObject, 'number' | 'vector'>;

/** The axes in the order in which they are turned about. */
const ROTATION_ORDERS = ['012', '021', '120', '102', '201', '210'];
const AXES: Vec3[] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];
/** `InheritType`: the parent's scale applies along the child's own axes; as any matrix's does; or not at all. */
const [SCALE_AFTER_ROTATION, WHOLE_MATRIX, NO_PARENT_SCALE] = [0, 1, 2];

function euler(degrees: Vec3, order = ROTATION_ORDERS[0]): Matrix4 {
  const turned = [...order].map(Number).filter((axis) => degrees[axis] !== 0);
  return turned.reduce((matrix, axis) => multiply(rotation(AXES[axis], degrees[axis]), matrix), identity());
}

const times = (a: Vec3, b: Vec3): Vec3 => [a[0] * b[0], a[1] * b[1], a[2] * b[2]];

export interface Local {
  parentFromNode: Matrix4;
  /** The part of its scale that came from above, and the whole of it, along its own axes. */
  inherited: Vec3;
  size: Vec3;
}

export function localOf(model: Moment, parent?: Local): Local {
  const isActive = model.number('RotationActive', 1) && !model.number('RotationSpaceForLimitOnly', 0);
  const degrees = model.vector('Lcl Rotation', 0);
  const turn = isActive
    ? product(
        euler(model.vector('PreRotation', 0)),
        euler(degrees, ROTATION_ORDERS[model.number('RotationOrder', 0)]),
        invert(euler(model.vector('PostRotation', 0))),
      )
    : euler(degrees);
  const [own, scalePivot, turnPivot] = [
    model.vector('Lcl Scaling', 1),
    model.vector('ScalingPivot', 0),
    model.vector('RotationPivot', 0),
  ];
  const scaled = add(model.vector('ScalingOffset', 0), subtract(scalePivot, times(own, scalePivot)));
  const moved = add(add(model.vector('Lcl Translation', 0), model.vector('RotationOffset', 0)), turnPivot);
  const move = translation(add(moved, transformDirection(turn, subtract(scaled, turnPivot))));

  const inheritance = model.number('InheritType', WHOLE_MATRIX);
  if (!parent || parent.size.includes(0) || (inheritance !== SCALE_AFTER_ROTATION && inheritance !== NO_PARENT_SCALE)) {
    return { parentFromNode: product(move, turn, scaling(own)), inherited: [1, 1, 1], size: own };
  }
  const inherited = inheritance === NO_PARENT_SCALE ? parent.inherited : parent.size;
  const size = times(own, inherited);
  const undone = scaling(parent.size.map((factor) => 1 / factor));
  return { parentFromNode: product(move, undone, turn, scaling(size)), inherited, size };
}

export function inheritsApart(model: FbxObject): boolean {
  return model.number('InheritType', WHOLE_MATRIX) !== WHOLE_MATRIX;
}

/** It moves the model's mesh, and not its children. */
export function nodeFromGeometry(model: FbxObject): Matrix4 {
  return product(
    translation(model.vector('GeometricTranslation', 0)),
    euler(model.vector('GeometricRotation', 0)),
    scaling(model.vector('GeometricScaling', 1)),
  );
}

/** The file's own frame. */
export function spaceOf({ settings, report }: FbxDocument): { worldFromAsset: Matrix4; up: Vec3; unitMetres: number } {
  const axisOf = (name: string, absent: number): Vec3 =>
    scale(AXES[settings.number(name, absent)] ?? [0, 0, 0], settings.number(`${name}Sign`, 1) < 0 ? -1 : 1);
  const [right, up, front] = [axisOf('CoordAxis', 0), axisOf('UpAxis', 1), axisOf('FrontAxis', 2)];
  const unitMetres = settings.number('UnitScaleFactor', 1) / 100;
  const worldFromAsset = invert(
    fromColumns(scale(right, 1 / unitMetres), scale(up, 1 / unitMetres), scale(front, 1 / unitMetres), [0, 0, 0]),
  );
  if (unitMetres > 0 && worldFromAsset.every(Number.isFinite)) return { worldFromAsset, up, unitMetres };
  throw report.fault('GlobalSettings', 'it should give three different axes and a positive unit');
}
