// MaterialX's nodes that turn an artist's measures into physical ones.
import * as g from '../../../scene/graph/build.ts';
import type { GraphNode } from '../../../scene/graph/graph.ts';
import type { Definitions } from '../values.ts';

/** Gulbrandsen, "Artist Friendly Metallic Fresnel", JCGT 3(4), 2014. */
export function artisticIor(reflectivity: g.Operand, edgeColor: g.Operand): { ior: GraphNode; extinction: GraphNode } {
  const r = g.clamp(reflectivity, 0, 0.99);
  const least = g.divide(g.complement(r), g.add(r, 1));
  const ior = g.mix(g.divide(g.add(g.sqrt(r), 1), g.complement(g.sqrt(r))), least, edgeColor);
  const squared = g.subtract(g.multiply(g.square(g.add(ior, 1)), r), g.square(g.subtract(ior, 1)));
  return { ior, extinction: g.sqrt(g.divide(squared, g.complement(r))) };
}

/** A conductor's reflectance head on, and what it has at 82 degrees over what Schlick's curve gives there. */
export function conductorColors(
  ior: g.Operand,
  extinction: g.Operand,
): { baseColor: GraphNode; metalEdgeColor: GraphNode } {
  const [n2, k2] = [g.square(ior), g.square(extinction)];
  const ratio = (sum: g.Operand, term: g.Operand): GraphNode => g.divide(g.subtract(sum, term), g.add(sum, term));
  const baseColor = ratio(g.add(n2, k2, 1), g.multiply(ior, 2));
  const [cosine, sin2] = [1 / 7, 48 / 49];
  const real = g.subtract(g.subtract(n2, k2), sin2);
  const size = g.sqrt(g.add(g.square(real), g.multiply(n2, k2, 4)));
  const term = g.multiply(g.sqrt(g.multiply(g.add(size, real), 0.5)), 2 * cosine);
  const across = ratio(g.add(size, cosine ** 2), term);
  const along = g.multiply(across, ratio(g.add(g.multiply(size, cosine ** 2), sin2 ** 2), g.multiply(term, sin2)));
  const schlick = g.mix(baseColor, 1, (1 - cosine) ** 5);
  return { baseColor, metalEdgeColor: g.divide(g.multiply(g.add(across, along), 0.5), schlick) };
}

/** The narrow width over the square of the roughness, by OpenPBR's measure. */
export function openPbrNarrowing(anisotropy: g.Operand): GraphNode {
  const ratio = g.complement(anisotropy);
  return g.multiply(ratio, g.sqrt(g.divide(2, g.add(g.square(ratio), 1))));
}

function widths(roughness: g.Operand, anisotropy: g.Operand): GraphNode {
  const aspect = g.sqrt(g.complement(g.clamp(anisotropy, 0, 0.98)));
  return g.min(g.multiply(g.min(g.square(roughness), 1), g.combine(g.divide(1, aspect), aspect)), 1);
}

const polynomial = (x: g.Operand, terms: g.Operand[]): GraphNode =>
  terms.map(g.node).reduce((sum, term) => g.add(g.multiply(sum, x), term));

/** With a luminance of 1, by the fit of Kang and others, 2002. */
function blackbody(kelvin: GraphNode): GraphNode {
  const [isHot, isWarm] = [4000, 2222].map((from) => g.complement(g.less(kelvin, from)));
  const pick = (test: GraphNode, no: g.Operand[], yes: number[]): GraphNode[] =>
    no.map((term, at) => g.select(term, yes[at], test));
  const x = polynomial(
    g.divide(1000, g.clamp(kelvin, 800, 25000)),
    pick(isHot, [-0.2661239, -0.234358, 0.8776956, 0.17991], [-3.0258469, 2.1070379, 0.2226347, 0.24039]),
  );
  const cool = pick(
    isWarm,
    [-1.1063814, -1.3481102, 2.18555832, -0.20219683],
    [-0.9549476, -1.37418593, 2.09137015, -0.16748867],
  );
  const y = polynomial(x, pick(isHot, cool, [3.081758, -5.8733867, 3.75112997, -0.37001483]));
  const z = g.complement(g.add(x, y));
  const rgb = g.add(
    g.multiply(x, [3.2406, -0.9689, 0.0557]),
    g.multiply(y, [-1.5372, 1.8758, -0.204]),
    g.multiply(z, [-0.4986, 0.0415, 1.057]),
  );
  return g.max(g.divide(rgb, y), 0);
}

export const OPTICS: Definitions = {
  blackbody: ['temperature:f=5000 > c3', (i) => blackbody(i.temperature)],
  artistic_ior: [
    'reflectivity:c3=0.944,0.776,0.373 edge_color:c3=0.998,0.981,0.751 > ior,extinction:c3',
    (i) => ({ outputs: artisticIor(i.reflectivity, i.edge_color) }),
  ],
  roughness_anisotropy: ['roughness,anisotropy:f > v2', (i) => widths(i.roughness, i.anisotropy)],
  glossiness_anisotropy: ['glossiness:f=1 anisotropy:f > v2', (i) => widths(g.complement(i.glossiness), i.anisotropy)],
  roughness_dual: [
    'roughness:v2 > v2',
    (i) => g.min(g.square(g.select(i.roughness, g.swizzle(i.roughness, 0), g.less(i.roughness, 0))), 1),
  ],
  open_pbr_anisotropy: [
    'roughness,anisotropy:f > v2',
    (i) => {
      const ratio = g.complement(i.anisotropy);
      return g.multiply(g.square(i.roughness), g.sqrt(g.divide(2, g.add(g.square(ratio), 1))), g.combine(1, ratio));
    },
  ],
};
