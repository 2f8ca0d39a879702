// Draws a model as it converges. Run `npx vite` in the folder above, and open /page/.
import { createRenderer } from 'splitray';

const canvas = document.querySelector('canvas') as HTMLCanvasElement;
const status = document.querySelector('p') as HTMLElement;

const renderer = await createRenderer();
await renderer.load(new URL('../still-life.glb', import.meta.url));
for await (const frame of renderer.frames({ width: canvas.width, height: canvas.height, samples: 8 })) {
  canvas.getContext('2d')?.putImageData(new ImageData(frame.pixels, frame.width, frame.height), 0, 0);
  status.textContent = `${frame.final ? 'Finished' : 'Tracing'}: ${frame.samples} samples on ${renderer.device.name}`;
}
await renderer.dispose();
