// Takes base64 data out of a .gltf before its JSON is parsed, since no string could hold a large one.
import { decodeBase64 } from '../../platform/index.ts';
import { joinBytes } from '../shared/files.ts';
import { textBetween } from '../shared/numbers.ts';

const [QUOTE, COMMA, BACKSLASH] = [34, 44, 92];
/** Shorter strings stay where they are. */
const LEAST_BYTES = 2 ** 16;
/** A multiple of 4, as base64 is. */
const PIECE_BYTES = 2 ** 24;

function decodeInPieces(base64: Uint8Array): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(Math.ceil((3 * base64.length) / 4));
  let length = 0;
  for (let at = 0; at < base64.length; at += PIECE_BYTES) {
    const piece = decodeBase64(textBetween(base64, at, at + PIECE_BYTES));
    bytes.set(piece, length);
    length += piece.length;
  }
  return bytes.subarray(0, length);
}

/** The JSON with short `data:` URIs in place of the long ones, and by each of those a function that gives its bytes. */
export function liftEmbedded(json: Uint8Array): {
  json: Uint8Array;
  embedded: Map<string, () => Uint8Array<ArrayBuffer>>;
} {
  const embedded = new Map<string, () => Uint8Array<ArrayBuffer>>();
  const kept: Uint8Array[] = [];
  let keptTo = 0;
  for (let open = json.indexOf(QUOTE), close = 0; open >= 0 && close >= 0; open = close) {
    close = json.indexOf(QUOTE, open + 1);
    if (close - open < LEAST_BYTES) continue;
    const isUri = /"uri"\s*:\s*$/.test(textBetween(json, Math.max(open - 64, 0), open));
    if (!isUri || !/^"data:[^,]*;base64,/i.test(textBetween(json, open, open + 256))) continue;
    const base64 = json.subarray(json.indexOf(COMMA, open) + 1, close);
    const uri = `data:${embedded.size}`;
    // Some writers escape a slash or a plus sign, which takes a string to undo.
    const unescaped = (): Uint8Array =>
      new TextEncoder().encode(JSON.parse(`"${textBetween(base64, 0, base64.length)}"`).replace(/\s/g, ''));
    embedded.set(uri, () => decodeInPieces(base64.includes(BACKSLASH) ? unescaped() : base64));
    kept.push(json.subarray(keptTo, open + 1), new TextEncoder().encode(uri));
    keptTo = close;
  }
  return { json: joinBytes([...kept, json.subarray(keptTo)]), embedded };
}
