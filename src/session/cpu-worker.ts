// One of the CPU device's threads in Node. The command also borrows it as a helper (pack/helpers.ts).
import '../devices/wasm/worker.ts';
import '../pack/worker.ts';
