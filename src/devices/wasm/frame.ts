// A thread's frame starts with each binding's address, then each binding's length; the kernel's arrays follow.
export const MAX_BINDINGS = 64;
export const BINDING_LENGTHS_OFFSET = 4 * MAX_BINDINGS;
export const FRAME_HEADER_BYTES = 8 * MAX_BINDINGS;
export const FRAME_BYTES = 512 * 1024;
