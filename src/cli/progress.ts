import type { Progress } from '../api/index.ts';

/** Quick renders end before a bar would be of use, and never load it. */
const QUIET_MILLISECONDS = 500;
const LOG_LINE_MILLISECONDS = 10_000;

export function formatDuration(seconds: number): string {
  if (seconds < 9.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor((whole % 3600) / 60)} min`;
}

/** A bar with the time left, on stderr. Where that is no terminal, it prints a line now and then. */
export class ProgressBar {
  private readonly unit: string;
  private startedAt?: number;
  private bar?: Promise<import('cli-progress').SingleBar>;

  /** `unit` is what is being counted. */
  constructor(unit = 'picture') {
    this.unit = unit;
  }

  async update({ fraction, picture, pictureCount }: Omit<Progress, 'device'>): Promise<void> {
    this.startedAt ??= performance.now();
    const elapsed = performance.now() - this.startedAt;
    if (elapsed < QUIET_MILLISECONDS || fraction === 0 || (fraction === 1 && !this.bar)) return;
    const left = formatDuration((elapsed * (1 - fraction)) / fraction / 1000);
    const status = `${pictureCount > 1 ? `${this.unit} ${picture + 1} of ${pictureCount}, ` : ''}${left} left`;
    this.bar ??= import('cli-progress').then(({ SingleBar }) => {
      const bar = new SingleBar({
        format: '[{bar}] {percentage}%, {status}',
        barsize: 30,
        clearOnComplete: true,
        // The bar would otherwise turn wrapping off, and a second Ctrl-C would leave the terminal so.
        linewrap: true,
        noTTYOutput: true,
        notTTYSchedule: LOG_LINE_MILLISECONDS,
      });
      bar.start(1, fraction, { status });
      return bar;
    });
    (await this.bar).update(fraction, { status });
  }

  async stop(): Promise<void> {
    (await this.bar)?.stop();
  }
}
