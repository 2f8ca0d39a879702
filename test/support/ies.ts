/** An IES file with `candelaAt(vertical, horizontal)`, in degrees. */
export function iesText(vertical, horizontal, candelaAt, { multiplier = 1, type = 1 } = {}) {
  const head = [1, -1, multiplier, vertical.length, horizontal.length, type, 2, 0, 0, 0];
  const planes = horizontal.map((around) => vertical.map((down) => candelaAt(down, around)));
  const rows = [head, [1, 1, 10], vertical, horizontal, ...planes].map((row) => row.join(' '));
  return ['IESNA:LM-63-2002', '[TEST] none', 'TILT=NONE', ...rows, ''].join('\n');
}
