// The canvas: what is painted on it, and saving that.
import type { Frame, PassName } from 'splitray';
import { byId, download } from './dom.ts';
import { showError, showNote } from './messages.ts';
import { passPixels } from './pass-colors.ts';
import type { Order } from './progressive.ts';

export class Screen {
  readonly #canvas = byId<HTMLCanvasElement>('picture');
  /** The order whose whole picture, finished or not, is on the canvas. */
  #painted?: Order;
  /** The name to save the next whole picture under. */
  #awaited?: string;

  fit({ settings }: Order): void {
    this.#canvas.style.setProperty('--aspect', String(settings.width / settings.height));
  }

  paint(frame: Frame, order: Order, isDraft: boolean): void {
    const [pass] = (order.settings.passes ?? []) as PassName[];
    const values = pass && frame.passes[pass];
    if (pass && !values) return;
    const { width, height } = frame;
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    const image = new ImageData(values ? passPixels(pass, values) : frame.pixels, width, height);
    this.#canvas.getContext('2d')?.putImageData(image, 0, 0);
    this.#canvas.hidden = false;
    this.#painted = isDraft ? undefined : order;
  }

  /** Saves the order's picture as far as it has come. While a draft is on show, that waits for `saveAwaited`. */
  save(name: string, order: Order | undefined): void {
    this.#awaited = order && order === this.#painted ? undefined : name;
    if (!this.#awaited) this.#download(name);
  }

  saveAwaited(order: Order): void {
    if (this.#awaited) this.save(this.#awaited, order);
  }

  /** No more of the picture is coming, so a save that waits for it must not fire at some later one. */
  giveUp(): void {
    if (this.#awaited) showNote('Nothing was saved, since the picture has stopped');
    this.#awaited = undefined;
  }

  #download(name: string): void {
    this.#canvas.toBlob((blob) => (blob ? download(name, blob) : showError('The picture is too large to save.')));
  }
}
