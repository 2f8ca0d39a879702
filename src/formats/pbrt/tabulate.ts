// Applies a curve to an image's texels in advance, so that the result is a plain texture.
import { LANEWISE } from '../../scene/graph/arithmetic.ts';
import * as g from '../../scene/graph/build.ts';
import { evaluate } from '../../scene/graph/evaluate.ts';
import { type GraphNode, inOrder, rewrite, withoutRepeats } from '../../scene/graph/graph.ts';
import { asLookup, textureNode } from '../../scene/graph/lookup.ts';
import { clamp, linearFromSrgb, srgbFromLinear } from '../shared/numbers.ts';

/** The same graph, unless it treats each channel of one image by itself. Its values are then cut to the range from 0 to 1. */
export function tabulated(operand: g.Operand, encoding: 'srgb' | 'linear'): GraphNode {
  const [root] = withoutRepeats([g.node(operand)]);
  const plain = asLookup(root);
  if (plain && !plain.bias.some(Boolean) && plain.scale.every((factor) => factor >= 0 && factor <= 1)) return root;
  const reached = inOrder([root], (node) => (node.op in LANEWISE ? node.inputs : []));
  const [source, ...others] = reached.filter(({ op }) => op !== 'constant' && !(op in LANEWISE));
  const lookup = source && others.length === 0 ? asLookup(source) : undefined;
  if (!lookup || lookup.channels.slice(0, 3).includes(3)) return root;

  const { texture, channels } = lookup;
  const decode = async (): Promise<Uint8Array | Uint16Array> => {
    const top = 2 ** texture.image.bitDepth - 1;
    const colors = new Float32Array(4 * (top + 1)).map((_, at) =>
      (texture.encoding === 'srgb' ? linearFromSrgb : Number)((at >> 2) / top),
    );
    const [curve] = rewrite([root], (node) => (node.op === 'image' ? g.geometry('color', 'object') : node));
    const values = evaluate(curve, { positions: new Float32Array(3 * (top + 1)), uvs: [], colors }, new Map());
    const table = Uint16Array.from(
      values,
      (value) => top * (encoding === 'srgb' ? srgbFromLinear : Number)(clamp(value)) + 0.5,
    );
    const texels = await texture.image.decode();
    for (let at = 0; at < texels.length; at += 4) {
      const red = texels[at + channels[0]];
      const green = texels[at + channels[1]];
      texels[at + 2] = table[4 * texels[at + channels[2]] + 2];
      texels[at + 1] = table[4 * green + 1];
      texels[at] = table[4 * red];
    }
    return texels;
  };
  return textureNode({ ...texture, image: { ...texture.image, decode }, encoding }, encoding);
}
