// MaterialX's nodes that pass on, choose between and rearrange values.
import * as g from '../../../scene/graph/build.ts';
import type { GraphNode } from '../../../scene/graph/graph.ts';
import { type Call, type Definition, type Definitions, lanesOf, ROWS, rowsOf } from '../values.ts';

/** Picks lanes by letters such as `bgr1`, as MaterialX 1.38 does. */
export function pickChannels(vector: GraphNode, letters: string, fail: Call['fail']): GraphNode {
  if (!/^[rgbaxyzw01]{1,4}$/.test(letters))
    fail(`"${letters}" names no channels`, 'Use up to four of rgba, xyzw, 0 and 1');
  const each = (value: (letter: string) => number): number[] => [...letters].map(value);
  const picked = g.swizzle(
    vector,
    each((letter) => 'rgbaxyzw01'.indexOf(letter) % 4),
  );
  return g.select(
    picked,
    each((letter) => Number(letter === '1')),
    each((letter) => Number(letter <= '1')),
  );
}

function conditional(first: number, test: (a: GraphNode, b: GraphNode) => GraphNode): Definition {
  return [
    `value1:f|i|b=${first} value2:f|i|b in1,in2:T > T`,
    (i, call) =>
      call.type === 'boolean' ? test(i.value1, i.value2) : g.select(i.in2, i.in1, test(i.value1, i.value2)),
  ];
}

function separate(count: number, types: string): Definition {
  const names = [...'xyzw'.slice(0, count), ...'rgba'.slice(0, count)].map((letter) => `out${letter}`);
  return [
    `in:${types} > ${names}:f`,
    (i) => ({ outputs: Object.fromEntries(names.map((name, at) => [name, g.swizzle(i.in, at % count)])) }),
  ];
}

const CHOICES = Array.from({ length: 10 }, (_, index) => `in${index + 1}`);

export const CHANNELS: Definitions = {
  constant: ['value:T > T', (_, call) => call.value('value').content],
  dot: ['in:T note:s > T', (_, call) => call.value('in').content],
  ifgreater: conditional(1, (a, b) => g.less(b, a)),
  ifgreatereq: conditional(1, (a, b) => g.complement(g.less(a, b))),
  ifequal: conditional(0, g.equal),
  switch: [
    `${CHOICES}:T which:f|i|b > T`,
    (i) => CHOICES.reduceRight((later, name, at) => g.select(later, i[name], g.less(i.which, at + 1)), g.node(0)),
  ],
  convert: [
    'in:f|i|b|c3|c4|v2|v3|v4 > T',
    (i, call) => {
      const from = lanesOf(call, 'in');
      if (call.type === 'boolean') return g.complement(g.equal(i.in, 0));
      if (from === 1 || from >= call.lanes) return call.lanes === 1 && from > 1 ? g.swizzle(i.in, 0) : i.in;
      return g.select(i.in, [0, 0, 0, 1], [0, 0, Number(from === 2), 1]);
    },
  ],
  swizzle: ['in:f|c3|c4|v2|v3|v4 channels:s > T', (i, call) => pickChannels(i.in, call.text('channels'), call.fail)],
  extract: [
    'in:c3|c4|v2|v3|v4|matrix33|matrix44 index:i > f|v3|v4',
    (i, call) =>
      ROWS[call.value('in').type]
        ? rowsOf(call, 'in').reduce((earlier, row, at) => g.select(row, earlier, g.less(i.index, at)))
        : g.swizzle(i.in, g.min(i.index, lanesOf(call, 'in') - 1)),
  ],
  combine2: [
    'in1:f|c3|v2|v3 in2:f|v2 > T',
    (i, call) => {
      if (call.lanes === 2) return g.combine(i.in1, i.in2);
      const isPair = lanesOf(call, 'in1') === 2 || lanesOf(call, 'in2') === 2;
      return isPair ? g.select(i.in1, g.swizzle(i.in2, [0, 0, 0, 1]), [0, 0, 1, 1]) : g.withAlpha(i.in1, i.in2);
    },
  ],
  combine3: ['in1,in2,in3:f > T', (i) => g.combine(i.in1, i.in2, i.in3)],
  combine4: ['in1,in2,in3,in4:f > T', (i) => g.combine(i.in1, i.in2, i.in3, i.in4)],
  separate2: separate(2, 'v2'),
  separate3: separate(3, 'c3|v3'),
  separate4: separate(4, 'c4|v4'),
};
