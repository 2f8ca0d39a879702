import { fromColumns } from '../../scene/matrix.ts';

/** Takes a file's +Z to +Y, and its front, which is -Y, to +Z. */
export const Y_UP_FROM_Z_UP = fromColumns([1, 0, 0], [0, 0, -1], [0, 1, 0], [0, 0, 0]);
