// UsdGeomPoints and UsdGeomBasisCurves.
import { checkVertexLimit } from '../../../scene/limits.ts';
import { pointCloud } from '../../../scene/strands.ts';
import { type CurveValues, type Splines, splineGeometry } from '../../shared/curves.ts';
import type { Moment } from '../compose/prim.ts';
import { keyOf, type Piece, type Sketch } from './drawing.ts';
import type { Needs } from './materials.ts';
import { finiteFloats, flattened, flipV, movingPoints, type Primvar, readBuiltIn, readPrimvar } from './primvars.ts';
import { invalid, type Place, type Reading, whereIs } from './reading.ts';

const RATES = ['constant', 'uniform', 'varying', 'vertex'] as const;
const BASES = ['bezier', 'bspline', 'catmullRom'] as const;
const WRAPS = ['periodic', 'pinned'] as const;

/** Files often leave the interpolation out where there is just one value. */
function curveValues(primvar: Primvar | undefined, size: number): CurveValues | undefined {
  if (!primvar) return undefined;
  const values = flattened(primvar, size);
  const rate = values.length === size ? 'constant' : (RATES.find((own) => own === primvar.interpolation) ?? 'varying');
  return { rate, values: size === 2 ? flipV(values) : values };
}

export function strandSketch(place: Place, needs: Needs, at: Moment, reading: Reading): Sketch {
  const { prim } = place;
  const [color, uv] = [needs.colorName, needs.uvNames[0]].map((name) =>
    name ? readPrimvar(place, at, name) : undefined,
  );
  const [widths, normals] = ['widths', 'normals'].map((name) => readBuiltIn(place, at, name));
  const points = movingPoints(at, 'points', reading.timeCodesPerSecond);
  const pointCount = Math.floor((points?.length ?? 0) / 3);
  const counts = at.numbers('curveVertexCounts') ?? [];
  const [type, basis, wrap] = ['type', 'basis', 'wrap'].map((name) => at.text(name));
  checkVertexLimit(pointCount, reading.limits, whereIs(prim));

  const perPoint = (primvar: Primvar | undefined, size: number): Float32Array | undefined => {
    const { rate, values } = curveValues(primvar, size) ?? {};
    if (!values) return undefined;
    const isEven = rate === 'constant' || rate === 'uniform';
    if (values.length < size * (isEven ? 1 : pointCount))
      throw invalid(prim, `${primvar?.name} has too few values for ${pointCount} points`);
    return new Float32Array(size * pointCount).map((_, index) => values[isEven ? index % size : index]);
  };
  const draw = (): Piece[] => {
    if (!points || pointCount === 0) return [];
    if (prim.typeName === 'Points') {
      const positions = finiteFloats(points).subarray(0, 3 * pointCount);
      const radii = perPoint(widths, 1)?.map((width) => Math.max(width / 2, 0));
      const cloud = pointCloud(
        { positions, colors: perPoint(color, 4), uvs: uv && [perPoint(uv, 2)] },
        radii?.every((own) => own === radii[0]) ? radii[0] : radii,
      );
      const isKept = (point: number): boolean =>
        Number.isFinite(Math.fround(points[3 * point] + points[3 * point + 1] + points[3 * point + 2]));
      return [
        [
          { ...cloud, strands: cloud.strands && { ...cloud.strands, indices: cloud.strands.indices.filter(isKept) } },
          0,
        ],
      ];
    }
    const splines: Splines = {
      basis: type === 'linear' ? type : (BASES.find((own) => own === basis) ?? 'bezier'),
      wrap: WRAPS.find((own) => own === wrap),
      counts,
      positions: points,
      widths: curveValues(widths, 1),
      colors: curveValues(color, 4),
      uvs: curveValues(uv, 2),
      normals: curveValues(normals, 3),
    };
    const geometry = splineGeometry(splines, whereIs(prim));
    return geometry.positions.length > 0 ? [[geometry, 0]] : [];
  };
  return {
    key: keyOf(prim.typeName, points, counts, type, basis, wrap, widths, normals, color, uv),
    triangles: 0,
    draw,
  };
}
