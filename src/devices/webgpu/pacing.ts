/** How long one submission should take: far above the cost of making it, and short enough to stop soon. */
const USUAL_MILLISECONDS = 20;
/** How long it may take if each of its rounds is as costly as any has been. Windows resets a GPU after 2 s. */
const LONGEST_MILLISECONDS = 250;
/**
 * Up to two submissions are made in vain once the pool has drained, so they hold only a share of the rounds for which it
 * has been busy, within these bounds.
 */
const MOST_ROUNDS = { atFirst: 4, share: 1 / 8, ever: 16 };

/** Chooses how many rounds of a wavefront go into one submission. */
export class RoundPacer {
  /** What a round has lately cost at the most. It fades, so that cheap work is not submitted in crumbs. */
  #recentMilliseconds = 0;
  /** This does not: rounds on a draining pool, or on the sky, say nothing of the region that comes next. */
  #worstMilliseconds = 0;
  #busyRounds = 0;

  get rounds(): number {
    if (this.#worstMilliseconds === 0) return 1;
    const fitting = Math.min(
      USUAL_MILLISECONDS / this.#recentMilliseconds,
      LONGEST_MILLISECONDS / this.#worstMilliseconds,
    );
    const { atFirst, share, ever } = MOST_ROUNDS;
    return Math.max(1, Math.floor(Math.min(fitting, Math.max(atFirst, share * this.#busyRounds), ever)));
  }

  /** How many of the rounds that are known to be needed may be submitted before the host looks again. */
  allow(needed: number): number {
    if (this.#worstMilliseconds === 0) return 1;
    return Math.max(1, Math.min(needed, Math.floor(LONGEST_MILLISECONDS / this.#recentMilliseconds)));
  }

  record(rounds: number, milliseconds: number, isStillBusy = false): void {
    this.#busyRounds = isStillBusy ? this.#busyRounds + rounds : 0;
    this.#recentMilliseconds = Math.max(milliseconds / rounds, 0.9 * this.#recentMilliseconds);
    this.#worstMilliseconds = Math.max(milliseconds / rounds, this.#worstMilliseconds);
  }
}
