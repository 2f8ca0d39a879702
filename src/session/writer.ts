/** Pictures that may wait for their encoder while the next is traced, and the memory that they may hold. */
const WAITING_PICTURES = 8;
const WAITING_BYTES = 2 ** 28;

/** Keeps track of the pictures that are being written in the background. */
export class Writer {
  hasFailed = false;
  private readonly waiting: Promise<void>[] = [];

  /** Resolves when there is room for another. */
  async add(written: Promise<void>, heldBytes: number): Promise<void> {
    written.catch(() => {});
    this.waiting.push(written);
    await this.drain(Math.min(WAITING_PICTURES, Math.floor(WAITING_BYTES / heldBytes)));
  }

  /** After a failure it waits for all the others, so that none is left half written. */
  async drain(leaving = 0): Promise<void> {
    try {
      while (this.waiting.length > leaving) await this.waiting.shift();
    } catch (error) {
      this.hasFailed = true;
      await Promise.allSettled(this.waiting.splice(0));
      throw error;
    }
  }
}
