/** As Node's `inflate`. */
export async function inflate(
  pieces: Uint8Array[],
  format: 'deflate' | 'gzip',
  size: number,
): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const packed = new ReadableStream<BufferSource>({
    start(controller) {
      for (const piece of pieces) controller.enqueue(piece as Uint8Array<ArrayBuffer>);
      controller.close();
    },
  });
  const reader = packed.pipeThrough(new DecompressionStream(format)).getReader();
  try {
    const whole = new Uint8Array(size);
    let length = 0;
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      whole.set(piece.value, length);
      length += piece.value.length;
    }
    return length === size ? whole : undefined;
  } catch {
    await reader.cancel().catch(() => {});
    return undefined;
  }
}
