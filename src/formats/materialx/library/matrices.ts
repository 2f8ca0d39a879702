// MaterialX's matrices, which are lists of rows and multiply row vectors from the right.
import * as g from '../../../scene/graph/build.ts';
import type { GraphNode } from '../../../scene/graph/graph.ts';
import { type Definitions, lanesOf, rowsOf } from '../values.ts';

type Rows = GraphNode[];

const times = (vector: g.Operand, rows: Rows): GraphNode =>
  g.add(...rows.map((row, lane) => g.multiply(row, g.swizzle(vector, lane))));
const product = (a: Rows, b: Rows): Rows => a.map((row) => times(row, b));
const transpose = (rows: Rows): Rows => rows.map((_, lane) => g.combine(...rows.map((row) => g.swizzle(row, lane))));

/** Of the matrix without one row and column, with the sign of its place. */
function cofactor(rows: Rows, row: number, column: number): GraphNode {
  const lanes = rows.map((_, lane) => lane).filter((lane) => lane !== column);
  const minor = rows.filter((_, other) => other !== row).map((kept) => g.swizzle(kept, lanes));
  const across = g.cross(minor[0], minor[1]);
  return g.multiply(minor[2] ? g.dot(across, minor[2]) : g.swizzle(across, 2), (-1) ** (row + column));
}

const determinant = (rows: Rows): GraphNode =>
  g.add(...rows.map((_, lane) => g.multiply(g.swizzle(rows[0], lane), cofactor(rows, 0, lane))));

function invert(rows: Rows): Rows {
  const size = determinant(rows);
  return rows.map((_, column) => g.divide(g.combine(...rows.map((_, row) => cofactor(rows, row, column))), size));
}

/** In place of the nodes of these names, where they give a matrix. Others work row by row. */
export const FOR_MATRICES: Definitions = {
  multiply: ['in1,in2:T=1 > T', (_, call) => product(rowsOf(call, 'in1'), rowsOf(call, 'in2'))],
  divide: ['in1,in2:T=1 > T', (_, call) => product(rowsOf(call, 'in1'), invert(rowsOf(call, 'in2')))],
};

export const MATRICES: Definitions = {
  transpose: ['in:T=1 > matrix33|matrix44', (_, call) => transpose(rowsOf(call, 'in'))],
  invertmatrix: ['in:T=1 > matrix33|matrix44', (_, call) => invert(rowsOf(call, 'in'))],
  determinant: ['in:matrix33|matrix44=1 > f', (_, call) => determinant(rowsOf(call, 'in'))],
  transformmatrix: [
    'in:T mat:matrix33|matrix44=1 > T',
    (i, call) => {
      // A vector that is shorter than the rows is a point.
      const isPast = [0, 1, 2, 3].map((lane) => Number(lane >= call.lanes));
      return times(g.select(i.in, 1, isPast), rowsOf(call, 'mat'));
    },
  ],
  creatematrix: [
    'in1:v3|v4=1,0,0 in2:v3|v4=0,1,0 in3:v3|v4=0,0,1 in4:v3|v4 > matrix33|matrix44',
    (_, call) =>
      ['in1', 'in2', 'in3', 'in4'].slice(0, call.type === 'matrix44' ? 4 : 3).map((name, row) => {
        const given = call.value(name).content as GraphNode;
        return lanesOf(call, name) === 4 ? given : g.withAlpha(given, Number(row === 3));
      }),
  ],
};
