// Keeps a rendering process warm, and replaces it when a model hangs it, crashes it or loses its device.
import { type ChildProcess, fork } from 'node:child_process';
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import { DeviceError, type DeviceInfo } from '../api/index.ts';
import { Peer } from '../api/internal.ts';
import type { ChildMethods, Failed, Outcome, ParentMethods, Setup, Task, TaskFiles } from './task.ts';

/** One renders while the next loads. */
const TASKS_IN_FLIGHT = 2;
/** Without a time-out, this long with no sign of progress is a hang. */
const STALL_SECONDS = 600;
/** A driver needs a while to recover a device that was lost. */
const REOPEN_WAITS_SECONDS = [2, 10, 30];

/** Hears of a task's files once it is loaded, and may give a reason why it must not go on. */
export type Claim = (files: TaskFiles) => string | undefined;

interface Entry {
  id: number;
  task: Task;
  claim?: Claim;
  resolve(outcome: Outcome): void;
  reject(error: unknown): void;
  /** It was there when a process failed, and now runs alone to settle the blame. */
  isSuspect?: boolean;
  /** Loaded, and doing nothing until its turn. */
  isWaiting?: boolean;
}

export class WarmProcess {
  readonly #setup: Setup;
  readonly #timeoutSeconds?: number;
  readonly #script: string;
  readonly #queue: Entry[] = [];
  #sent: Entry[] = [];
  #child?: { process: ChildProcess; peer: Peer<ChildMethods> };
  #opening?: Promise<DeviceInfo>;
  #isOpen = false;
  #closedBy?: unknown;
  #clock?: { entry: Entry; timer: NodeJS.Timeout };
  #nextId = 0;
  /** How many processes have been replaced. */
  restarts = 0;

  /** `timeoutSeconds` is for each task, from when the one before it ends. */
  constructor(
    setup: Setup,
    timeoutSeconds?: number,
    script: string = createRequire(import.meta.url).resolve('#workers/batch'),
  ) {
    this.#setup = setup;
    this.#timeoutSeconds = timeoutSeconds;
    this.#script = script;
  }

  /** Rejects if there is no device to be had. */
  open(): Promise<DeviceInfo> {
    this.#opening ??= this.#startPatiently();
    return this.#opening;
  }

  /** A task's failure is an outcome. It rejects only if no process can be started, or this is closed. */
  run(task: Task, claim?: Claim): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      if (this.#closedBy) return reject(this.#closedBy);
      this.#queue.push({ id: this.#nextId++, task, claim, resolve, reject });
      this.#advance();
    });
  }

  close(reason: unknown = new Error('the rendering process was closed')): void {
    this.#closedBy ??= reason;
    for (const { reject } of [...this.#kill(), ...this.#queue.splice(0)]) reject(reason);
  }

  async #startPatiently(): Promise<DeviceInfo> {
    for (const seconds of this.restarts > 0 ? REOPEN_WAITS_SECONDS : []) {
      const device = await this.#start().catch(() => undefined);
      if (device) return device;
      await sleep(1000 * seconds);
    }
    return this.#start();
  }

  #start(): Promise<DeviceInfo> {
    return new Promise((resolve, reject) => {
      if (this.#closedBy) return reject(this.#closedBy);
      const child = fork(this.#script, { execArgv: [], stdio: ['ignore', 'ignore', 'inherit', 'ipc'] });
      const peer = new Peer<ChildMethods>({ send: (message) => void child.send(message) }, {
        loaded: (id, files) => this.#hear(id, true)?.claim?.(files),
        working: (id) => void this.#hear(id, false),
      } satisfies ParentMethods);
      this.#child = { process: child, peer };
      const refuse = (problem: string): void => {
        clearTimeout(patience);
        child.kill('SIGKILL');
        reject(this.#closedBy ?? new DeviceError({ problem: problem.replace(/\.$/, '') }));
      };
      const patience = setTimeout(() => refuse('the device did not open'), 1000 * STALL_SECONDS);
      const onEnd = (cause: string): void => {
        const error = `the rendering process ended (${cause})`;
        if (child === this.#child?.process && this.#isOpen) this.#replace({ status: 'failed', reason: 'crash', error });
        else refuse(error);
      };
      child.on('exit', (code, signal) => onEnd(signal ?? `status ${code}`));
      child.on('error', ({ message }) => onEnd(message));
      child.on('message', peer.receive);
      peer.call('open', this.#setup).then(
        (device) => {
          clearTimeout(patience);
          this.#isOpen = true;
          resolve(device);
          this.#advance();
        },
        ({ message }: Error) => refuse(message),
      );
    });
  }

  #advance(): void {
    if (!this.#isOpen) {
      if (this.#queue.length > 0) this.open().catch((error) => this.close(error));
      return;
    }
    while (this.#queue.length > 0 && this.#sent.length < TASKS_IN_FLIGHT) {
      const [entry] = this.#queue;
      if (this.#sent.length > 0 && (entry.isSuspect || this.#sent[0].isSuspect)) break;
      this.#sent.push(...this.#queue.splice(0, 1));
      entry.isWaiting = false;
      // The end of the process rejects the call, and is dealt with where it is heard of.
      this.#child?.peer.call('run', entry.id, entry.task).then(
        (outcome) => this.#finish(entry, outcome),
        () => {},
      );
    }
    const [first] = this.#sent;
    if (this.#clock?.entry === first) return;
    clearTimeout(this.#clock?.timer);
    const seconds = this.#timeoutSeconds ?? STALL_SECONDS;
    const error = this.#timeoutSeconds
      ? `it took more than the --timeout of ${seconds} s`
      : `it made no progress for ${seconds} s`;
    const expire = (): void => this.#replace({ status: 'failed', reason: 'timeout', error });
    this.#clock = first && { entry: first, timer: setTimeout(expire, 1000 * seconds) };
  }

  /** Notes a sign of life. */
  #hear(id: number, isWaiting: boolean): Entry | undefined {
    const entry = this.#sent.find((sent) => sent.id === id);
    if (entry) entry.isWaiting = isWaiting;
    if (!this.#timeoutSeconds) this.#clock?.timer.refresh();
    return entry;
  }

  #finish(entry: Entry, outcome: Outcome): void {
    if (!this.#hear(entry.id, false)) return;
    if (outcome.status === 'failed' && (outcome.reason === 'device' || outcome.reason === 'crash')) {
      this.#replace(outcome);
      return;
    }
    this.#sent = this.#sent.filter((other) => other !== entry);
    entry.resolve(outcome);
    this.#advance();
  }

  /** Gives the tasks that were in the process. */
  #kill(): Entry[] {
    this.#child?.process.kill('SIGKILL');
    this.#child?.peer.close(new Error('the rendering process was ended'));
    clearTimeout(this.#clock?.timer);
    [this.#child, this.#opening, this.#clock, this.#isOpen] = [undefined, undefined, undefined, false];
    return this.#sent.splice(0);
  }

  /** A failure is a task's own once it has happened with nothing else at work, and but for a hang, in a new process. */
  #replace(failure: Failed): void {
    const entries = this.#kill();
    this.restarts++;
    const [first, ...others] = entries;
    if (first && (first.isSuspect || (failure.reason === 'timeout' && others.every(({ isWaiting }) => isWaiting)))) {
      first.resolve(failure);
      this.#queue.unshift(...others);
    } else {
      for (const entry of entries) entry.isSuspect = true;
      this.#queue.unshift(...entries);
    }
    this.#advance();
  }
}
