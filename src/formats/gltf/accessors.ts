import type { Accessor } from '@gltf-transform/core';

/** What stands for 1 in a normalized accessor, by component type. */
const FULL_SCALE: Record<number, number> = { 5120: 127, 5121: 255, 5122: 32767, 5123: 65535 };

const converted = new WeakMap<object, Float32Array>();

/** An accessor's values as floats. Float data is shared rather than copied, so callers never write to the result. */
export function floatsOf(accessor: Accessor, normalized: boolean = accessor.getNormalized()): Float32Array {
  const stored = accessor.getArray() ?? new Float32Array(0);
  if (stored instanceof Float32Array) return stored;
  let floats = converted.get(stored);
  if (floats) return floats;
  floats = new Float32Array(stored);
  const fullScale = FULL_SCALE[accessor.getComponentType()];
  if (normalized && fullScale) {
    for (let at = 0; at < floats.length; at++) floats[at] = Math.max(floats[at] / fullScale, -1);
  }
  converted.set(stored, floats);
  return floats;
}
