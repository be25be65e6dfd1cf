// A trace has millions of entries, and with JSON.stringify or protobufjs's Writer for each, writing it would take longer
// than the run. So entries are put together from numbers and from pieces that were encoded before. Each `put` writes at
// an offset and returns the next, and may scribble on a few bytes beyond that.

const WORD_BYTES = 4;
const ZERO = 0x30;

/** Bytes that many entries share, kept as words, which are quicker to copy. */
export interface Piece {
  readonly length: number;
  readonly words: readonly number[];
}

export function pieceOf(...parts: readonly (string | Uint8Array)[]): Piece {
  const bytes = Buffer.concat([...parts.map((part) => Buffer.from(part)), Buffer.alloc(WORD_BYTES)]);
  const length = bytes.length - WORD_BYTES;
  const words: number[] = [];
  for (let offset = 0; offset < length; offset += WORD_BYTES) words.push(bytes.readInt32LE(offset));
  return { length, words };
}

export function isWhole(value: number): boolean {
  return value >= 0 && Number.isSafeInteger(value);
}

export function put(view: DataView, at: number, { length, words }: Piece): number {
  for (let index = 0; index < words.length; index++) view.setInt32(at + index * WORD_BYTES, words[index], true);
  return at + length;
}

export function putByte(view: DataView, at: number, value: number): number {
  view.setUint8(at, value);
  return at + 1;
}

export function putDouble(view: DataView, at: number, value: number): number {
  view.setFloat64(at, value, true);
  return at + 8;
}

/** A whole number up to 2^53, in 8 bytes. */
export function putFixed64(view: DataView, at: number, value: number): number {
  view.setUint32(at, value, true);
  view.setUint32(at + 4, value / 2 ** 32, true);
  return at + 8;
}

/** The low 28 bits, with seven in each byte. */
function spread(value: number): number {
  return (value & 0x7f) | ((value << 1) & 0x7f00) | ((value << 2) & 0x7f_0000) | ((value << 3) & 0x7f00_0000);
}

/** A whole number up to 2^53, as protobuf stores it. */
export function putVarint(view: DataView, at: number, value: number): number {
  let rest = value | 0;
  let start = at;
  if (value >= 2 ** 28) {
    view.setInt32(at, spread(rest) | 0x8080_8080, true);
    rest = (value * 2 ** -28) | 0;
    start += 4;
  }
  const extraBytes = ((31 - Math.clz32(rest | 1)) * 37) >> 8; // Divides by 7.
  view.setInt32(start, spread(rest) | (0x80_8080 & ((1 << (8 * extraBytes)) - 1)), true);
  return start + extraBytes + 1;
}

/** What a protobuf field sets aside for a length that is not known yet. A varint may be longer than it needs to be. */
export const LENGTH_BYTES = 4;

/** Fills in the length before `start`, of what lies from there up to `end`. */
export function closeField(view: DataView, start: number, end: number): number {
  view.setInt32(start - LENGTH_BYTES, spread(end - start) | 0x80_8080, true);
  return end;
}

const FOUR_DIGITS = new Int32Array(10_000).map((_, value) => {
  let word = 0;
  for (let place = 0, rest = value; place < 4; place++, rest = Math.floor(rest / 10))
    word = (word << 8) | (ZERO + (rest % 10));
  return word;
});

function putUpToFourDigits(view: DataView, at: number, value: number): number {
  const zeros = value < 100 ? (value < 10 ? 3 : 2) : value < 1000 ? 1 : 0;
  view.setInt32(at, FOUR_DIGITS[value] >> (8 * zeros), true);
  return at + 4 - zeros;
}

function putUpToEightDigits(view: DataView, at: number, value: number): number {
  const high = (value / 1e4) | 0;
  const end = putUpToFourDigits(view, at, high === 0 ? value : high);
  if (high === 0) return end;
  view.setInt32(end, FOUR_DIGITS[value - high * 1e4], true);
  return end + 4;
}

/** A whole number up to 2^53, in digits. */
export function putDecimal(view: DataView, at: number, value: number): number {
  const high = (value / 1e8) | 0;
  const low = (value - high * 1e8) | 0;
  const end = putUpToEightDigits(view, at, high === 0 ? low : high);
  if (high === 0) return end;
  const middle = (low / 1e4) | 0;
  view.setInt32(end, FOUR_DIGITS[middle], true);
  view.setInt32(end + 4, FOUR_DIGITS[low - middle * 1e4], true);
  return end + 8;
}
