// What the page says: its state, errors and warnings.
import type { Frame } from 'splitray';
import { byId, element } from './dom.ts';
import type { SizedSettings } from './progressive.ts';

const NOTE_MILLISECONDS = 3000;
let noteTimer: ReturnType<typeof setTimeout> | undefined;

export type State = 'empty' | 'loading' | 'tracing' | 'done' | 'failed';

export function showStatus(state: State, text: string, fraction = 0): void {
  document.body.dataset.state = state;
  byId('status').textContent = text;
  byId<HTMLProgressElement>('progress').value = fraction;
}

export function showProgress({ samples, final, stats }: Frame, settings: SizedSettings): void {
  const { width, height, samples: most = Infinity, timeLimit = Infinity, denoise = true } = settings;
  const size = `${width} × ${height}`;
  const count = `${samples} sample${samples === 1 ? '' : 's'}`;
  const fraction = Math.max(samples / most, stats.renderSeconds / timeLimit);
  if (final) showStatus('done', `${size} · ${count}${denoise ? ', denoised' : ''}`, 1);
  else showStatus('tracing', `${size} · ${fraction >= 1 && denoise ? 'denoising' : count}`, fraction);
}

export function showError(error: unknown): void {
  byId('error-text').textContent = error instanceof Error ? error.message : String(error);
  byId('error').hidden = false;
}

export function hideError(): void {
  byId('error').hidden = true;
}

/** A line that goes away by itself. */
export function showNote(text: string): void {
  const note = byId('note');
  note.textContent = text;
  clearTimeout(noteTimer);
  noteTimer = setTimeout(() => note.replaceChildren(), NOTE_MILLISECONDS);
}

export function showWarnings(all: string[]): void {
  const warnings = [...new Set(all)];
  byId('warnings').hidden = warnings.length === 0;
  byId('warning-count').textContent = String(warnings.length);
  byId('warning-list').replaceChildren(...warnings.map((warning) => element('li', {}, warning)));
}
