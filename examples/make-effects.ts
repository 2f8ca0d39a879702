// Writes fur.pbrt, shell.xyz and wheel.pbrt, the models of the README's pictures, into the current folder.
import { writeFileSync } from 'node:fs';

const list = (count: number, item: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => item(index)).join('\n');
const numbers = (values: number[]): string => values.map((value) => +value.toFixed(4)).join(' ');
const GOLDEN = Math.PI * (3 - Math.sqrt(5));

const HAIRS = 20_000;
const hair = (index: number): string => {
  const y = 1 - (2 * index + 1) / HAIRS;
  const root = [Math.sqrt(1 - y * y) * Math.cos(GOLDEN * index), y, Math.sqrt(1 - y * y) * Math.sin(GOLDEN * index)];
  const bend = (axis: number): number =>
    0.22 * Math.sin(5 * root[(axis + 1) % 3] + axis) + 0.05 * Math.sin((axis + 1.7) * index) - (axis === 1 ? 0.25 : 0);
  const points = [0, 1 / 3, 2 / 3, 1].flatMap((t) =>
    root.map((value, axis) => value * (0.7 + 0.6 * t) + t * t * bend(axis)),
  );
  return `Shape "curve" "point3 P" [${numbers(points)}] "float width0" 0.006 "float width1" 0.001`;
};
writeFileSync(
  'fur.pbrt',
  `WorldBegin Material "diffuse" "rgb reflectance" [0.5 0.25 0.1] Shape "sphere" "float radius" 0.7
Material "hair" "float eumelanin" 0.25 "float pheomelanin" 0.3\n${list(HAIRS, hair)}\n`,
);

const POINTS = 6000;
const point = (index: number): string => {
  const size = Math.sqrt((index + 1) / POINTS);
  const [turn, around] = [6 * Math.log(size), GOLDEN * index];
  const ring = size * (1 + 0.5 * Math.cos(around));
  const color = [0, 1, 2].map((channel) => Math.round(150 + 100 * Math.cos(5 * size + 1.2 * channel + 2)));
  return numbers([ring * Math.cos(turn), size * (0.5 * Math.sin(around) - 1.6), ring * Math.sin(turn), ...color]);
};
writeFileSync('shell.xyz', `${list(POINTS, point)}\n`);

const spoke = (index: number): string => `AttributeBegin Rotate ${60 * index} 0 0 1
Material "coateddiffuse" "rgb reflectance" [${['0.8 0.05 0.03', '0.9 0.55 0.02', '0.02 0.2 0.7'][index % 3]}]
Shape "curve" "string type" "cylinder" "point3 P" [0 0 0 0.3 0 0 0.6 0 0 1 0 0] "float width" 0.08
Translate 1 0 0 Shape "sphere" "float radius" 0.22 AttributeEnd`;
writeFileSync(
  'wheel.pbrt',
  `WorldBegin ActiveTransform EndTime Rotate 22 0 0 1 ActiveTransform All\n${list(6, spoke)}\n`,
);
