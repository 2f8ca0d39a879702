// Synthetic pictures whose noise-free values are known.

export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/** `sample(x, y, random)` gives one sample's `color`, `albedo` and `normal`, which are averaged over the pixel. */
function render(width, height, samples, sample) {
  const random = seededRandom(samples);
  const plane = () => new Float64Array(4 * width * height);
  const sums = { color: plane(), albedo: plane(), normal: plane() };
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let index = 0; index < samples; index++) {
      const values = sample((pixel % width) + random(), Math.floor(pixel / width) + random(), random);
      for (const name in values)
        for (const [lane, value] of values[name].entries()) sums[name][4 * pixel + lane] += value;
    }
  }
  const mean = (name) => Float32Array.from(sums[name], (sum) => sum / samples);
  return { width, height, color: mean('color'), albedo: mean('albedo'), normal: mean('normal') };
}

function ball(x, y, width, height) {
  const radius = 0.3 * Math.min(width, height);
  const [u, v] = [(x - 0.45 * width) / radius, (0.45 * height - y) / radius];
  const inside = 1 - u * u - v * v;
  return { normal: inside > 0 ? [u, v, Math.sqrt(inside)] : undefined, shadow: Math.hypot(u - 0.3, 2 * (v + 0.9)) };
}

function shade(albedo, normal, random) {
  const light = (1 + 0.8 * normal[1]) * (random() < 0.4 ? 2.2 : 0.2);
  return { color: [...albedo.map((value) => value * light), 1], albedo, normal };
}

/** A ball before a chequered wall. */
export function room(width, height, samples) {
  return render(width, height, samples, (x, y, random) => {
    const { normal } = ball(x, y, width, height);
    const wall = (Math.floor(x / 11) + Math.floor(y / 11)) % 2 ? [0.7, 0.7, 0.6] : [0.1, 0.2, 0.4];
    return shade(normal ? [0.8, 0.3, 0.1] : wall, normal ?? [0, 0, 1], random);
  });
}

/** The ball and its soft shadow over a transparent background. */
export function cutOut(width, height, samples) {
  return render(width, height, samples, (x, y, random) => {
    const { normal, shadow } = ball(x, y, width, height);
    if (normal) return shade([0.8, 0.3, 0.1], normal, random);
    return { color: [0, 0, 0, Number(random() < 0.85 * Math.max(0, 1 - (shadow / 1.1) ** 2) ** 2)] };
  });
}
