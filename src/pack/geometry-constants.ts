// Which kinds of geometry and motion the kernels must handle.
import { TRIANGLE_ALPHA, TRIANGLE_CAMERA_ONLY, TRIANGLE_CULLED } from '../kernels/generated/layouts.ts';
import type { Constants } from '../kernels/program.ts';
import { isBound } from './details.ts';
import { hasMotion } from './parts.ts';
import type { Survey } from './survey.ts';

export function geometryConstants({ scene, arrangement, parts, materialOf }: Survey): Constants {
  const { meshes, instances } = arrangement;
  const flags = parts.reduce((all, part) => all | part.flags, 0);
  const strands = new Set(parts.map(({ primitive }) => primitive.strands?.type));
  const lampsMove = scene.lamps.some(({ motion }) => motion);
  return {
    HAS_INSTANCES: instances.length > 0,
    HAS_BINDINGS: meshes.some(isBound),
    HAS_SHAPES: parts.some((part) => part.shape),
    HAS_POINTS: strands.has('points'),
    HAS_CURVES: strands.has('lines') || strands.has('curves'),
    HAS_VERTEX_COLORS: parts.some(({ primitive }) => primitive.colors),
    HAS_TANGENTS: parts.some(({ primitive }) => primitive.tangents || primitive.strands),
    HAS_ALPHA: (flags & TRIANGLE_ALPHA) !== 0,
    HAS_VEILS: parts.some((part) => part.flags & TRIANGLE_ALPHA && materialOf(part).alphaMode === 'blend'),
    HAS_CULLING: (flags & (TRIANGLE_CULLED | TRIANGLE_CAMERA_ONLY)) !== 0,
    HAS_SECTION: scene.section !== undefined,
    HAS_MOTION: lampsMove || hasMotion(arrangement),
    HAS_MOVING_LAMPS: lampsMove,
    HAS_MOVING_INSTANCES: instances.some(({ keys }) => keys),
    HAS_DEFORMING_TRIANGLES: meshes.some(({ keys, parts: [first] }) => keys && !first.primitive.strands),
  };
}
