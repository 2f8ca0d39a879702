// Reaches the queue. Only the farm needs BullMQ and ioredis, so nothing else imports them.
import { isIP } from 'node:net';
import { Queue } from 'bullmq';
import { Redis } from 'ioredis';
import { InputError, SplitrayError } from '../api/index.ts';

export interface FarmAddress {
  url: string;
  queue: string;
}

export interface Farm {
  redis: Redis;
  queue: Queue;
  close(): void;
}

/** Rejects if the server cannot be reached now. Later, commands wait for as long as it is away. */
export async function connect({ url, queue: name }: FarmAddress, say: (message: string) => void): Promise<Farm> {
  // The URL holds the password, so no message repeats it.
  if (!/^rediss?:\/\/./.test(url) || !URL.canParse(url)) {
    const remedy = 'Give one such as redis://:password@host:6379, or rediss:// for TLS';
    throw new InputError({ place: '--redis', problem: 'this is not the URL of a Redis server', remedy });
  }
  const { protocol, host, hostname } = new URL(url);
  // A server behind a proxy is found by this name, which ioredis does not send by itself. TLS forbids an address there.
  const isNamed = !isIP(hostname.replace(/^\[|\]$/g, ''));
  const tls = protocol === 'rediss:' && isNamed ? { tls: { servername: hostname } } : {};
  const redis = new Redis(url, { ...tls, lazyConnect: true, maxRetriesPerRequest: null });
  let firstError: Error | undefined;
  redis.on('error', (error) => {
    firstError ??= error;
  });
  await redis.connect().catch((cause) => {
    redis.disconnect();
    const { message, code } = (firstError ?? cause) as NodeJS.ErrnoException;
    const problem = `Redis at ${host} cannot be used (${message || code})`;
    throw new SplitrayError({ problem, remedy: 'Check the server, the password and the certificate' }, { cause });
  });
  let isAway = false;
  redis.on('reconnecting', () => {
    if (!isAway) say(`Waiting for Redis at ${host}.`);
    isAway = true;
  });
  redis.on('ready', () => {
    isAway = false;
  });
  // Nothing listens to the events, which would hold a copy of each result.
  const queue = new Queue(name, { connection: redis, streams: { events: { maxLen: 100 } } });
  queue.on('error', () => {});
  return { redis, queue, close: () => redis.disconnect() };
}
