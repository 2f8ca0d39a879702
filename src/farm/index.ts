export { connect, type Farm } from './connection.ts';
export { MOST_RANGES } from './jobs.ts';
export { type FarmStatus, statusOf } from './status.ts';
export { orderOf, submit, waitFor } from './submit.ts';
export { work } from './worker.ts';
