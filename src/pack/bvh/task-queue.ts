/** A range of one tree's references to build a subtree over. It may grow up to `limit`. */
export interface Task {
  tree: number;
  begin: number;
  end: number;
  limit: number;
  /** In the binary tree. At depth 0 the references have yet to be written. */
  depth: number;
}

// The header's words, then each task's.
const TAKEN = 0;
const ADDED = 1;
const UNFINISHED = 2;
const HEADER_WORDS = 3;
const STATE = 0;
const FIELDS = 1;
const TASK_WORDS = 6;

const AWAITED = 0;
const READY = 1;
const CLOSED = 2;

/** Tasks in shared memory, so that workers feed each other while the thread that started them is busy elsewhere. */
export class TaskQueue {
  private readonly words: Int32Array;

  /** `capacity` must cover every task there will be, and one more for each thread. */
  static allocate(capacity: number): SharedArrayBuffer {
    return new SharedArrayBuffer(4 * (HEADER_WORDS + capacity * TASK_WORDS));
  }

  constructor(buffer: SharedArrayBuffer) {
    this.words = new Int32Array(buffer);
  }

  /** Returns the task's ticket. Tickets depend on timing, so nothing that is built may depend on them. */
  add({ tree, begin, end, limit, depth }: Task): number {
    const { words } = this;
    Atomics.add(words, UNFINISHED, 1);
    const ticket = Atomics.add(words, ADDED, 1);
    const at = HEADER_WORDS + ticket * TASK_WORDS;
    words.set([tree, begin, end, limit, depth], at + FIELDS);
    Atomics.compareExchange(words, at + STATE, AWAITED, READY);
    Atomics.notify(words, at + STATE);
    return ticket;
  }

  /** Waits for a task. Returns nothing once the queue is closed. */
  take(): { ticket: number; task: Task } | undefined {
    const { words } = this;
    const ticket = Atomics.add(words, TAKEN, 1);
    const at = HEADER_WORDS + ticket * TASK_WORDS;
    while (Atomics.load(words, at + STATE) === AWAITED) Atomics.wait(words, at + STATE, AWAITED);
    if (Atomics.load(words, at + STATE) === CLOSED) return undefined;
    const [tree, begin, end, limit, depth] = words.subarray(at + FIELDS, at + TASK_WORDS);
    return { ticket, task: { tree, begin, end, limit, depth } };
  }

  /** Marks a taken task as done, after any that it gave rise to were added. The last one closes the queue. */
  finish(): void {
    if (Atomics.sub(this.words, UNFINISHED, 1) === 1) this.close();
  }

  close(): void {
    const { words } = this;
    for (let at = HEADER_WORDS; at < words.length; at += TASK_WORDS) {
      if (Atomics.exchange(words, at + STATE, CLOSED) === AWAITED) Atomics.notify(words, at + STATE);
    }
  }
}
