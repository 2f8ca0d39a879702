// Chooses among a machine's GPUs. Dawn takes the first adapter whose name holds a given text, and knows no other way.
import { DeviceError } from '../api/index.ts';

/** Dawn lists its adapters only in the error for a name that it does not find. */
export async function listCards(): Promise<string[]> {
  const { create } = await import('webgpu');
  const listing = await (async () => create(['adapter=?']).requestAdapter())().then(
    () => '',
    (error: Error) => error.message,
  );
  const adapters = [...listing.matchAll(/backend: '(.*?)', name: '(.*)'/g)];
  // A card can appear once for each graphics interface.
  return adapters.filter(([, backend]) => backend === adapters[0][1]).map(([, , name]) => name);
}

/** The name that makes Dawn take card `index`. */
export function cardName(cards: string[], index: number): string {
  const place = `--gpu ${index}`;
  const name = cards[index];
  if (name === undefined) {
    const problem = `there is no such card; WebGPU finds ${cards.map((card, at) => `${at}: ${card}`).join(', ') || 'none'}`;
    throw new DeviceError({ place, problem });
  }
  const first = cards.findIndex((card) => card.includes(name));
  if (first === index) return name;
  const remedy = 'Let each process see only its own card, as docs/batch.md shows';
  throw new DeviceError({ place, problem: `WebGPU cannot tell it from card ${first}, ${cards[first]}`, remedy });
}
