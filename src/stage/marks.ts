// Marks that are painted over a material: a projected logo, and the edges of its triangles.
import { linearColor } from '../job/color.ts';
import type { JobLogo } from '../job/staging.ts';
import * as g from '../scene/graph/build.ts';
import type { GraphNode } from '../scene/graph/graph.ts';
import { changeInput } from '../scene/graph/inputs.ts';
import type { Material, TextureImage } from '../scene/material.ts';
import { add, column, cross, length, lookAt } from '../scene/matrix.ts';
import type { Vec3 } from '../scene/scene.ts';

const EDGE_COLOR = 0.02;

/** Paint is neither metal nor clear. */
function painted(material: Material, color: g.Operand, cover: GraphNode): Material {
  const hidden = (['metallic', 'transmission', 'diffuseTransmission'] as const).filter((input) => material[input] > 0);
  return hidden.reduce(
    (under, input) => changeInput(under, input, (value) => g.mix(value, 0, cover)),
    changeInput(material, 'baseColor', (value) => g.mix(value, color, cover)),
  );
}

export function withEdges(material: Material, width: number): Material {
  return material.isInterface ? material : painted(material, EDGE_COLOR, g.less(g.geometry('edgeDistance'), width / 2));
}

/** Throws the image along parallel rays onto the faces that are turned to it. */
export function withLogo(material: Material, image: TextureImage, logo: Omit<JobLogo, 'file'>): Material {
  const { position, width, direction = [0, 0, -1], depth = width, color } = logo;
  const isUpright = length(cross(direction, logo.up ?? [0, 1, 0])) > 1e-6 * length(direction);
  const up: Vec3 = isUpright ? (logo.up ?? [0, 1, 0]) : Math.abs(direction[1]) > 0 ? [0, 0, -1] : [0, 1, 0];
  const frame = lookAt(position, add(position, direction), up);
  const offset = g.subtract(g.geometry('position'), position);
  const reach = [width, (-width * image.height) / image.width, 2 * depth];
  // From -0.5 to 0.5 within the projector's box, with y downward.
  const within = g.divide(g.combine(...[0, 1, 2].map((axis) => g.dot(offset, column(frame, axis)))), reach);
  const seenSide = g.multiply(
    g.geometry('flatNormal'),
    material.doubleSided && !material.volume ? g.sign(g.dot(g.geometry('flatNormal'), g.geometry('view'))) : 1,
  );
  const isHit = g.multiply(g.less(g.largest(g.abs(within)), 0.5), g.less(0, g.dot(seenSide, column(frame, 2))));
  const texel = g.image(
    { image, wrapU: 'clamp', wrapV: 'clamp', filter: 'linear', encoding: 'srgb' },
    g.add(within, 0.5),
    isHit,
  );
  return painted(material, color === undefined ? texel : linearColor(color), g.swizzle(texel, 3));
}
