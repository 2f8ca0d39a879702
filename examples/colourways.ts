// Builds a scene from arrays, and takes a picture of it in each of three colours. Only the material is packed again.
import sharp from 'sharp';
import { createRenderer, type MaterialData, type MeshData } from 'splitray';

const pyramid: MeshData = {
  primitives: [
    {
      positions: [-1, 0, 1, 1, 0, 1, 1, 0, -1, -1, 0, -1, 0, 1.4, 0],
      indices: [0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4, 0, 2, 1, 0, 3, 2],
      material: 0,
    },
  ],
};
const colourways: Record<string, MaterialData> = {
  red: { baseColor: [0.6, 0.03, 0.02] },
  green: { baseColor: [0.05, 0.4, 0.08] },
  blue: { baseColor: [0.03, 0.1, 0.6] },
};

const renderer = await createRenderer({ onWarning: console.warn });
try {
  await renderer.load({ instances: [{ mesh: pyramid }], materials: [{ name: 'paint', metallic: 0, roughness: 0.4 }] });
  for (const [name, paint] of Object.entries(colourways)) {
    await renderer.edit({ materials: { paint } });
    const { pixels, width, height } = await renderer.render({ width: 96, samples: 16 });
    await sharp(pixels, { raw: { width, height, channels: 4 } }).toFile(`pyramid-${name}.png`);
  }
} finally {
  await renderer.dispose();
}
