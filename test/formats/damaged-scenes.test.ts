// Damages sound pbrt, OBJ, MTL, PLY and STL files. Each must be refused with an InputError or give a sound scene.
// FUZZ_RUNS and FUZZ_SEED make it a longer search.
import fc from 'fast-check';
import { test } from 'vitest';
import { InputError } from '../../src/platform/errors.ts';
import { image } from '../support/gltf.ts';
import {
  checkSound,
  PLY_FORMATS,
  plyFile,
  plyOf,
  readFiles,
  stlBytes,
  stlText,
  WEDGE,
} from '../support/scene-files.ts';

const PBRT = `LookAt 3 4 1.5 0 0 0 0 0 1 Scale 1 1 1 MediumInterface "" "air"
Camera "perspective" "float fov" 45 "float lensradius" 0.1 "float focaldistance" 3 "float screenwindow" [ -1 1 -1 1 ]
Film "rgb" "integer xresolution" 8 "float iso" 100 PixelFilter "gaussian" "float sigma" 0.5
Sampler "halton" "integer pixelsamples" 4 Integrator "volpath" "integer maxdepth" 3 WorldBegin
MakeNamedMedium "air" "string type" "homogeneous" "rgb sigma_s" [ 1 1 1 ] "float scale" 0.1 "float g" 0.5
LightSource "infinite" "blackbody L" 3000 "float illuminance" 2
LightSource "spot" "point3 from" [ 0 0 4 ] "float coneangle" 30 "float conedeltaangle" 5 "float power" 9
LightSource "distant" "spectrum L" [ 400 1 700 2 ] "point3 to" [ 0 1 0 ]
Texture "i" "spectrum" "imagemap" "string filename" "a.png" "float uscale" 2 "float scale" 0.5 "bool invert" true
Texture "c" "float" "checkerboard" "float vscale" 2 "float tex1" 0.5
Texture "m" "spectrum" "mix" "texture tex1" "i" "texture amount" "c"
MakeNamedMaterial "a" "string type" "coateddiffuse" "texture reflectance" "m" "float eta" 1.4 "float thickness" 0.1
MakeNamedMaterial "b" "string type" "coatedconductor" "float conductor.uroughness" 0.2 "rgb reflectance" [ 1 0.5 0 ]
AttributeBegin Material "mix" "string materials" [ "a" "b" ] "texture amount" "c" Rotate 30 0 1 0
Shape "trianglemesh" "point3 P" [ 0 0 0 1 0 0 0 1 0 ] "integer indices" [ 0 1 2 ] "normal N" [ 0 0 1 0 0 1 0 0 1 ]
AttributeEnd ObjectBegin "o" Material "dielectric" "spectrum eta" [ 400 1.6 700 1.5 ] Shape "sphere" "float radius" 2
Material "subsurface" "rgb reflectance" [ 1 1 0 ] "rgb mfp" [ 1 1 1 ] Shape "plymesh" "string filename" "a.ply" ObjectEnd
ConcatTransform [ 1 0 0 0 0 1 0 0 0 0 1 0 0 0 2 1 ] ObjectInstance "o" Material "diffusetransmission" "float scale" 2
Shape "bilinearmesh" "point3 P" [ 0 0 0 1 0 0 0 1 0 1 1 0 ] "float alpha" 0.5 Material "thindielectric" "float eta" 2
Shape "loopsubdiv" "integer levels" 1 "point3 P" [ 0 0 0 1 0 0 0 1 0 ] Shape "cylinder" "float radius" 1 "float zmax" 2
AreaLightSource "diffuse" "rgb L" [ 1 1 1 ] "float power" 2 Shape "disk" "float radius" 2 "float innerradius" 1
`;
const OBJ = `mtllib a.mtl\no a\nv 0 0 0 1 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 1\nvt 0 0\nvt 1 1\nvn 0 0 1\ns 1\nusemtl m
f 1/1/1 2/2/1 3/1/1 4/2/1\ng b\nusemtl n\nf -1 -2 -3\n`;
const MTL = `newmtl m\nKd 1 0 0\nKs 1 1 1\nNs 20\nKe 0 1 0\nd 0.5\nmap_Kd -s 2 2 1 -o 0 1 a.png\nmap_d a.png\nbump -bm 2 a.png
newmtl n\nillum 7\nNi 1.4\nTf 1 1 1\nPr 0.5\nPc 1\naniso 0.5\nanisor 0.1\nmap_Pm -imfchan r a.png\n`;

const floats = (...values) => values.map((value) => ['Float', value]);
const richPly = (format) =>
  plyFile(
    format,
    [
      ...[
        'comment TextureFile a.png',
        'element vertex 4',
        ...'x y z nx ny nz red green blue'.split(' ').map((name) => `property float ${name}`),
      ],
      ...[
        'element face 1',
        'property list uchar int vertex_indices',
        'property list uchar float texcoord',
        'property int texnumber',
      ],
    ],
    [
      ...WEDGE.points.map((point) => floats(...point, 0, 0, 1, 1, 0.5, 0)),
      [
        ['UInt8', 4],
        ...[0, 1, 2, 3].map((index) => ['Int32', index]),
        ['UInt8', 8],
        ...floats(0, 0, 1, 0, 1, 1, 0, 1),
        ['Int32', 0],
      ],
    ],
  );

const BESIDE = {
  'a.obj': OBJ,
  'a.mtl': MTL,
  'a.ply': plyOf(WEDGE),
  'a.png': await image(1, 1, [9, 9, 9]).png().toBuffer(),
};
const WORDS = [
  '',
  '0',
  '-1',
  '3',
  '1e-40',
  '1e-300',
  '3e38',
  '-3e38',
  '1e20',
  '4294967296',
  'nan',
  '[',
  ']',
  '"',
  '""',
  '#',
  '\n',
  '\\',
  '"constructor"',
  '__proto__',
];
const edit = fc.record({ kind: fc.nat(9), at: fc.nat(), other: fc.nat(), word: fc.constantFrom(...WORDS) });

function damage(text: string, { kind, at, other, word }) {
  const index = at % (text.length + 1);
  if (kind === 0) return text.slice(0, index);
  if (kind <= 2) return text.slice(0, index) + String.fromCharCode(other % 256) + text.slice(index + 1);
  const words = text.split(/(?<=\s)/);
  const numbers = [...words.keys()].filter((place) => /^-?[\d.]+\s$/.test(words[place]));
  const place = kind >= 6 && numbers.length > 0 ? numbers[at % numbers.length] : at % words.length;
  return words.with(place, kind <= 4 ? words[other % words.length] : `${word} `).join('');
}

test.each([
  ['a.pbrt', PBRT],
  ['a.obj', OBJ],
  ['a.mtl', MTL],
  ...PLY_FORMATS.map((format) => ['a.ply', richPly(format)]),
  ['a.stl', stlText(WEDGE)],
  ['a.stl', stlBytes(WEDGE, 'COLOR=abcd', 99)],
])('%s (%#)', { timeout: 3_600_000 }, async (name, content) => {
  const read = async (text) => {
    const files = { [name.replace('mtl', 'obj')]: '', ...BESIDE, [name]: Buffer.from(text, 'latin1') };
    const { model, scene } = await readFiles(files, { limits: { triangles: 10_000 } });
    checkSound({ ...scene, settings: model.settings, environment: model.environment });
  };
  const sound = Buffer.from(content).toString('latin1');
  await read(sound);
  await fc.assert(
    fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) =>
      read(edits.reduce(damage, sound)).catch((error) => {
        if (!(error instanceof InputError) || !error.fault.file) throw error;
      }),
    ),
    { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 200), unbiased: true },
  );
});
