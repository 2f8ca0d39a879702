// Bars for each kernel's time and each queue's fill.
import type { Frame } from 'splitray';
import { byId, element } from './dom.ts';

function bar(name: string, share: number, label: string): HTMLElement {
  const meter = element('meter', { value: share, ariaLabel: name });
  return element('li', {}, element('span', {}, name), meter, element('span', {}, label));
}

function duration(seconds: number): string {
  return seconds < 1 ? `${(1000 * seconds).toFixed(seconds < 0.01 ? 1 : 0)} ms` : `${seconds.toFixed(2)} s`;
}

const millions = (rate: number): string => `${Number((rate / 1e6).toPrecision(3))} M`;

export function showWavefront({ stats }: Frame): void {
  const kernels = Object.entries(stats.kernelSeconds ?? {});
  const longest = Math.max(...kernels.map(([, seconds]) => seconds)) || 1;
  const untimed = element('li', { className: 'quiet' }, 'This device cannot time its kernels.');
  const times = kernels.map(([name, seconds]) => bar(name, seconds / longest, duration(seconds)));
  byId('kernels').replaceChildren(...(times.length > 0 ? times : [untimed]));
  byId('queues').replaceChildren(
    ...Object.entries(stats.queueFill).map(([name, share]) => bar(name, share, `${Math.round(100 * share)}%`)),
  );
}

export function showRates({ stats }: Frame): void {
  const { pathsPerSecond, raysPerSecond, renderSeconds } = stats;
  const rays = element('span', {}, ` · ${millions(raysPerSecond)} rays/s`);
  byId('rates').replaceChildren(`${duration(renderSeconds)} · ${millions(pathsPerSecond)} paths/s`, rays);
}
