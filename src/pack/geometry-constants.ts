// Which kinds of geometry and motion the kernels must handle.
import { TRIANGLE_ALPHA, TRIANGLE_CAMERA_ONLY, TRIANGLE_CULLED } from '../kernels/generated/layouts.ts';
import type { Constants } from '../kernels/program.ts';
import { isBound } from './details.ts';
import { hasMotion } from './parts.ts';
import type { Survey } from './survey.ts';

/** Vertices of deforming meshes, over all their keys, from which on they and their trees overflow a core's cache. */
const MANY_KEYED_VERTICES = 2 ** 16;

export function geometryConstants({ scene, arrangement, parts, materialOf }: Survey): Constants {
  const { meshes, instances } = arrangement;
  const flags = parts.reduce((all, part) => all | part.flags, 0);
  const strands = new Set(parts.map(({ primitive }) => primitive.strands?.type));
  const lampsMove = scene.lamps.some(({ motion }) => motion);
  const keyedVertices = meshes.reduce((sum, { keys = [], body }) => sum + keys.length * (body?.vertexCount ?? 0), 0);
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
    HAS_MANY_KEYS: keyedVertices >= MANY_KEYED_VERTICES,
  };
}
