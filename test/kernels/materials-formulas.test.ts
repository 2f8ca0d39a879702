// The lobes against closed forms and the formulas of the glTF specification.
import { expect, test } from 'vitest';
import { eachDevice } from '../support/kernels.ts';
import { directionAt, distance, dot, evenInputs, packDirections, probeOf, radians } from './materials-probe.ts';

const unit = (v) => v.map((x) => x / Math.hypot(...v));
const halfway = (a, b) => unit(a.map((x, axis) => x + b[axis]));
const grey = (value) => [value, value, value];
const above = (z) => z > 0;
const below = (z) => z < 0;

function fresnel(cosine, eta) {
  const cosBehind = Math.sqrt(Math.max(1 - (1 - cosine ** 2) / eta ** 2, 0));
  const s = (cosine - eta * cosBehind) / (cosine + eta * cosBehind);
  const p = (eta * cosine - cosBehind) / (eta * cosine + cosBehind);
  return (s * s + p * p) / 2;
}

/** D times V times the cosine, as KHR_materials_anisotropy writes them, with the rough axis along x. */
function ggx(wo, wi, alphaT, alphaB = alphaT) {
  const h = halfway(wo, wi);
  const d = 1 / (Math.PI * alphaT * alphaB * ((h[0] / alphaT) ** 2 + (h[1] / alphaB) ** 2 + h[2] ** 2) ** 2);
  const stretched = (w) => Math.hypot(alphaT * w[0], alphaB * w[1], w[2]);
  return (d * 0.5 * wi[2]) / (wi[2] * stretched(wo) + wo[2] * stretched(wi));
}

function charlie(wo, wi, roughness) {
  const alpha = roughness ** 2;
  const pick = (smooth, rough) => rough + (smooth - rough) * (1 - alpha) ** 2;
  const l = (x) =>
    pick(25.3245, 21.5473) / (1 + pick(3.32435, 3.82987) * x ** pick(0.16801, 0.19823)) +
    pick(-1.27393, -1.9776) * x +
    pick(-4.85967, -4.32054);
  const lambda = (cosine) => Math.exp(cosine < 0.5 ? l(cosine) : 2 * l(0.5) - l(1 - cosine));
  const d = ((2 + 1 / alpha) * (1 - halfway(wo, wi)[2] ** 2) ** (0.5 / alpha)) / (2 * Math.PI);
  return d / (4 * wo[2] * (1 + lambda(wo[2]) + lambda(wi[2])));
}

/** Airy's reflectance of a film seen head-on, summed over the spectrum with Wyman, Sloan and Shirley's CIE fit. */
function airyColor(filmIor, baseIor, thicknessNm) {
  const lobe = (nm, centre, low, high) => Math.exp(-0.5 * ((nm - centre) / (nm < centre ? low : high)) ** 2);
  const [top, bottom] = [(1 - filmIor) / (1 + filmIor), (filmIor - baseIor) / (filmIor + baseIor)];
  const xyz = [0, 0, 0];
  for (let nm = 380; nm <= 780; nm++) {
    const beat = 2 * top * bottom * Math.cos((4 * Math.PI * filmIor * thicknessNm) / nm);
    const reflectance = (top ** 2 + bottom ** 2 + beat) / (1 + (top * bottom) ** 2 + beat) / 106.9;
    const x = 1.056 * lobe(nm, 599.8, 37.9, 31) + 0.362 * lobe(nm, 442, 16, 26.7) - 0.065 * lobe(nm, 501.1, 20.4, 26.2);
    xyz[0] += reflectance * x;
    xyz[1] += reflectance * (0.821 * lobe(nm, 568.8, 46.9, 40.5) + 0.286 * lobe(nm, 530.9, 16.3, 31.1));
    xyz[2] += reflectance * (1.217 * lobe(nm, 437, 11.8, 36) + 0.681 * lobe(nm, 459, 26, 13.8));
  }
  const rgbFromXyz = [
    [3.2405, -1.5371, -0.4985],
    [-0.9693, 1.876, 0.0416],
    [0.0556, -0.204, 1.0572],
  ];
  // A flat spectrum is white.
  return rgbFromXyz.map((row) => Math.max(dot(row, xyz), 0) / dot(row, [1, 1, 1]));
}

const wo = directionAt(50, 200);
const lights = [directionAt(45, 25), directionAt(10, 90), directionAt(75, 0), directionAt(60, 170)];
const flipped = (w) => [w[0], w[1], -w[2]];
const blackMirror = { metallic: 0, roughness: 0, baseColor: [0, 0, 0] };

eachDevice('BSDF formulas', (device) => {
  const valuesOf = async (material, directions, point = { wo }) =>
    (await probeOf(device(), [material]).evaluate([point], packDirections(directions)))[0].all();
  const samplesOf = async (material, view = wo, count = 4096) =>
    (await probeOf(device(), [material]).sample([{ wo: view }], evenInputs(count)))[0];

  /** The lobe has the formula's shape; its scale, which restores lost energy, is returned. */
  function expectProportional(values, expected) {
    const ratios = values.map(({ value }, index) => value[0] / expected[index]);
    expect(Math.max(...ratios) / Math.min(...ratios)).toBeLessThan(1.002);
    return ratios[0];
  }

  test('a matte surface is Lambertian', async () => {
    const baseColor = [0.8, 0.4, 0.1];
    for (const [index, { value }] of (await valuesOf({ metallic: 0, specular: 0, baseColor }, lights)).entries()) {
      const expected = baseColor.map((channel) => (channel * lights[index][2]) / Math.PI);
      expect(distance(value, expected)).toBeLessThan(1e-6);
    }
  });

  test("a metal is GGX with Schlick's Fresnel term", async () => {
    const values = await valuesOf({ roughness: 0.3, baseColor: grey(0.3) }, lights);
    const expected = lights.map((wi) => ggx(wo, wi, 0.09) * (0.3 + 0.7 * (1 - dot(wo, halfway(wo, wi))) ** 5));
    expect(expectProportional(values, expected)).toBeCloseTo(1, 1);
  });

  test('anisotropy roughens the tangent, turned toward the bitangent', async () => {
    const material = { roughness: 0.3, anisotropy: 0.6, anisotropyRotationRadians: radians(30) };
    for (const handedness of [1, -1]) {
      const [cos, sin] = [Math.cos(radians(30)), handedness * Math.sin(radians(30))];
      const turned = ([x, y, z]) => [cos * x + sin * y, cos * y - sin * x, z];
      const values = await valuesOf(material, lights, { wo, tangent: [2, 0, 0.3, handedness] });
      const expected = lights.map((wi) => ggx(turned(wo), turned(wi), 0.09 + 0.91 * 0.36, 0.09));
      expect(expectProportional(values, expected)).toBeGreaterThan(1);
    }
  });

  test.each([1, 1.33, 1.5, 2.4])("a dielectric of IOR %f follows Fresnel's equations", async (ior) => {
    for (const theta of [0, 56, 85]) {
      const drawn = await samplesOf({ ...blackMirror, ior }, directionAt(theta), 1);
      expect(distance(drawn.albedo(), grey(fresnel(Math.cos(radians(theta)), ior)))).toBeLessThan(1e-4);
    }
  });

  test('specular tints the head-on reflection and weighs all of it', async () => {
    const material = { ...blackMirror, specular: 0.5, specularColor: [1, 0.5, 100] };
    expect(distance((await samplesOf(material, [0, 0, 1], 1)).albedo(), [0.02, 0.01, 0.5])).toBeLessThan(1e-5);
    expect(distance((await samplesOf(material, directionAt(89.99), 1)).albedo(), grey(0.5))).toBeLessThan(2e-3);
  });

  test('IOR 0 and specular-glossiness make the specular colour f0', async () => {
    const [specular, baseColor] = [[0.6, 0.3, 0.1], grey(0.5)];
    for (const material of [
      { metallic: 0, roughness: 0, ior: 0, specularColor: specular, baseColor },
      { specularGlossiness: { specular, glossiness: 1 }, baseColor },
    ]) {
      // Diffuse gets 1 - 0.6 of the light.
      expect(distance((await samplesOf(material, [0, 0, 1])).albedo(), [0.8, 0.5, 0.3])).toBeLessThan(1e-3);
    }
  });

  test('a clearcoat takes its reflection from the base and from emission', async () => {
    const material = { metallic: 0, specular: 0, baseColor: [1, 0.5, 0], clearcoat: 0.5, emissive: [10, 0, 1] };
    const coat = 0.5 * fresnel(wo[2], 1.5);
    const expected = material.baseColor.map((channel) => coat + (1 - coat) * channel);
    expect(distance((await samplesOf(material)).albedo(), expected)).toBeLessThan(1e-3);
    const [{ emission }] = await probeOf(device(), [material]).look([{}]);
    expect(distance(emission, [9.8, 0, 0.98])).toBeLessThan(1e-5);
  });

  test.each([0.3, 0.8])('sheen of roughness %f is the Charlie lobe over a base that gets the rest', async (r) => {
    const material = { metallic: 0, specular: 0, baseColor: [0, 1, 0], sheenColor: [0.9, 0, 0], sheenRoughness: r };
    const [sheenAlbedo] = (await samplesOf(material)).albedo();
    for (const [index, { value }] of (await valuesOf(material, lights)).entries()) {
      expect(value[0]).toBeCloseTo(0.9 * charlie(wo, lights[index], r), 4);
      expect(value[1]).toBeCloseTo(((1 - sheenAlbedo) * lights[index][2]) / Math.PI, 2);
    }
  });

  test.each([100, 200, 300, 400, 600])("a film %d nm thick has the colour of Airy's formula", async (thicknessNm) => {
    for (const iridescenceIor of [1.25, 2]) {
      const material = { ...blackMirror, iridescence: 1, iridescenceIor, iridescenceThicknessNm: [0, thicknessNm] };
      const expected = airyColor(iridescenceIor, 1.5, thicknessNm);
      const color = (await samplesOf(material, [0, 0, 1], 1)).albedo();
      // The specification fits the eye's response more coarsely, and lets a flat spectrum's fringes lean to red.
      expect(distance(color, expected)).toBeLessThan(iridescenceIor === 2 ? 0.04 : 0.008);
    }
  });

  test('a film of no thickness changes nothing', async () => {
    const material = { roughness: 0.4, baseColor: [0.9, 0.6, 0.2] };
    const filmed = { ...material, iridescence: 1, iridescenceThicknessNm: [0, 0] };
    expect(await valuesOf(filmed, lights)).toEqual(await valuesOf(material, lights));
  });

  test('a smooth thin wall tints light without bending it', async () => {
    const baseColor = [1, 0.5, 0.25];
    const drawn = await samplesOf({ metallic: 0, roughness: 0, transmission: 1, baseColor });
    const reflectance = fresnel(wo[2], 1.5);
    expect(distance(drawn.albedo(above), grey(reflectance))).toBeLessThan(1e-3);
    const passed = baseColor.map((channel) => channel * (1 - reflectance));
    expect(distance(drawn.albedo(below), passed)).toBeLessThan(1e-3);
    const through = drawn.at(drawn.count - 1);
    expect(dot(through.wi, wo)).toBeCloseTo(-1, 6);
    expect(through).toMatchObject({ pdf: 0, isTransmission: true, isSmooth: true, interior: [0, 0, 0, 0] });
  });

  test("a rough thin wall transmits the reflection's lobe, mirrored", async () => {
    const values = await valuesOf({ metallic: 0, roughness: 0.3, transmission: 1 }, lights.map(flipped));
    const expected = lights.map((wi) => ggx(wo, wi, 0.09) * (1 - fresnel(wo[2], 1.5)));
    expect(expectProportional(values, expected)).toBeCloseTo(1, 1);
    expect(values[0]).toMatchObject({ transmits: true, isSmooth: false });
  });

  test('diffuse transmission moves its share of the diffuse lobe behind, in its own colour', async () => {
    const material = {
      metallic: 0,
      specular: 0,
      baseColor: [0.8, 0.4, 0],
      diffuseTransmission: 0.25,
      diffuseTransmissionColor: [0, 0.4, 1],
    };
    const [front, back] = await valuesOf(material, [lights[0], flipped(lights[0])]);
    const albedoOf = ({ value }) => value.map((channel) => (channel * Math.PI) / lights[0][2]);
    expect(distance(albedoOf(front), [0.6, 0.3, 0])).toBeLessThan(1e-5);
    expect(distance(albedoOf(back), [0, 0.1, 0.25])).toBeLessThan(1e-5);
    expect(back).toMatchObject({ transmits: true, isTransmission: false });
  });

  test('an unlit material shows its base colour and neither scatters nor emits', async () => {
    const material = { unlit: true, baseColor: [0.5, 0.25, 1], emissive: [1, 1, 1], clearcoat: 1 };
    const drawn = (await samplesOf(material, wo, 1)).at(0);
    expect(drawn).toMatchObject({ isBlack: true, weight: [0, 0, 0], transmittance: [0.5, 0.25, 1] });
    expect((await probeOf(device(), [material]).look([{}]))[0].emission).toEqual([0, 0, 0]);
  });
});
