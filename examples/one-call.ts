import { render } from 'splitray';

const job = { scene: 'still-life.glb', width: 320, height: 240, samples: 32 };
const { pictures, device } = await render(job, { output: 'still-life.png' });
console.log(`${device.name} wrote ${pictures[0].file}`);
