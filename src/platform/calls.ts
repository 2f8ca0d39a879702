// The one way to call functions in another thread or process. Either end may call the other.
import { DeviceError, type Fault, InputError, SplitrayError } from './errors.ts';

/** An object of functions whose arguments and results are plain data. */
export type Methods<Own> = Record<keyof Own, (...args: never[]) => unknown>;

export type Call<Theirs extends Methods<Theirs>> = <Name extends keyof Theirs>(
  method: Name,
  ...args: Parameters<Theirs[Name]>
) => Promise<Awaited<ReturnType<Theirs[Name]>>>;

/** Cloning an error would lose its class and its fault. */
interface PostedError {
  name: string;
  message: string;
  stack?: string;
  fault?: Fault;
}

export type Message =
  { id: number; method: string; args: unknown[] } | { id: number; value?: unknown; error?: PostedError };

export interface Channel {
  send(message: Message, transfer: ArrayBuffer[]): void;
  /** Told whenever a call is made, and when no more wait for their results. */
  setBusy?(isBusy: boolean): void;
}

const movedBuffers = new WeakMap<object, ArrayBuffer[]>();

/** Marks an argument or a result whose `buffers` are handed over, and not copied. */
export function moved<Value extends object>(value: Value, buffers: ArrayBuffer[]): Value {
  movedBuffers.set(value, buffers);
  return value;
}

const buffersOf = (value: unknown): ArrayBuffer[] => movedBuffers.get(value as object) ?? [];

function postError(error: unknown): PostedError {
  const { name = 'Error', message = String(error), stack, fault } = Object(error) as Partial<SplitrayError>;
  return { name, message, stack, fault };
}

function reviveError({ name, message, stack, fault }: PostedError): Error {
  if (!fault) return Object.assign(new Error(message), { name }, stack && { stack });
  return new (name === 'InputError' ? InputError : name === 'DeviceError' ? DeviceError : SplitrayError)(fault);
}

/** One end of a channel. Calls start in the order they were made, and each settles when its own work does. */
export class Peer<Theirs extends Methods<Theirs> = object> {
  readonly #channel: Channel;
  readonly #own: object;
  readonly #waiting = new Map<number, { resolve(value: never): void; reject(error: Error): void }>();
  #callCount = 0;
  #closedBy?: Error;

  /** `own` holds the functions that the other end may call. */
  constructor(channel: Channel, own: object = {}) {
    this.#channel = channel;
    this.#own = own;
  }

  readonly call: Call<Theirs> = (method, ...args) =>
    new Promise((resolve, reject) => {
      if (this.#closedBy) throw this.#closedBy;
      const id = this.#callCount++;
      this.#channel.send({ id, method: String(method), args }, args.flatMap(buffersOf));
      this.#waiting.set(id, { resolve, reject });
      this.#channel.setBusy?.(true);
    });

  /** Takes each message that comes through the channel. */
  readonly receive = (message: Message): void => {
    if (this.#closedBy) return;
    if ('method' in message) return void this.#answer(message.id, message.method, message.args);
    const call = this.#waiting.get(message.id);
    this.#waiting.delete(message.id);
    if (this.#waiting.size === 0) this.#channel.setBusy?.(false);
    if (message.error) call?.reject(reviveError(message.error));
    else call?.resolve(message.value as never);
  };

  /** For when the other end has gone: calls that wait, and all later ones, reject with the first reason given. */
  close(reason: Error): void {
    this.#closedBy ??= reason;
    for (const { reject } of this.#waiting.values()) reject(this.#closedBy);
    this.#waiting.clear();
  }

  async #answer(id: number, method: string, args: unknown[]): Promise<void> {
    try {
      const value = await Reflect.get(this.#own, method).apply(this.#own, args);
      if (!this.#closedBy) this.#channel.send({ id, value }, buffersOf(value));
    } catch (error) {
      if (!this.#closedBy) this.#channel.send({ id, error: postError(error) }, []);
    }
  }
}

/** A thread that has been started. */
export interface WorkerThread<Theirs extends Methods<Theirs>> {
  call: Call<Theirs>;
  /** Its calls reject with the reason. */
  terminate(reason?: Error): void;
}
