// Tells a text file of numbers from raw data by its contents. Either would give nonsense if it were read as the other.

/** Taken from the start and, should that be all header, from the end. Raw data shows itself within a few bytes. */
const SAMPLE_BYTES = 2 ** 16;
/** In fewer bytes than this, raw data can look like a number under a header in some other alphabet. */
const SHORTEST_WITH_ACCENTS = 16;
const DECIMAL = String.raw`[+\u2212-]?(?:(?:\d[\d_]*(?:\.\d*)?|\.\d+)(?:[ed][+-]?\d+)?|nan|inf|infinity)`;
/** Wider than what can be read, so that complex numbers, C's literals and the like are refused and not taken as raw. */
const NUMBER = new RegExp(
  String.raw`^(?:${DECIMAL}(?:[+-]${DECIMAL}[ij]|[ij%f]|u?l{0,2})|[+-]?0x[\da-f.]+(?:p[+-]?\d+f?|u?l{0,2})|true|false)$`,
  'i',
);
const BARE_HEX = /^[\da-f]+$/i;
const PUNCTUATION = /[\s,;:|"'()[\]{}]+/;
/** Any control character but a tab, a line's or page's end, and the end-of-file mark of DOS. */
const NOT_TEXT = /[^\P{Cc}\t\n\f\r\cZ]/u;
const NOT_ASCII = /\P{ASCII}/u;

export type Encoding = 'utf-8' | 'utf-16le' | 'utf-16be';

export const LINE_END = /\r\n|\r|\n/;

/** By its byte order mark, or else UTF-8, whose digits are those of Windows' code pages too. */
export function encodingOf(bytes: Uint8Array): Encoding {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  return bytes[0] === 0xfe && bytes[1] === 0xff ? 'utf-16be' : 'utf-8';
}

/**
 * `numbers` is text with a line of numbers in it, or with numbers as a good part of its words. The other two kinds
 * of text are those that raw data may well spell by chance: with the bytes 0x33333333, or with small 16-bit integers.
 */
export function classifyData(bytes: Uint8Array): 'raw' | 'numbers' | 'unclear' | 'unmarked-utf-16' {
  const sampleAs = (encoding: Encoding): string => new TextDecoder(encoding).decode(bytes.subarray(0, SAMPLE_BYTES));
  const text = sampleAs(encodingOf(bytes));
  if (holdsNumbers(text, bytes.length >= SHORTEST_WITH_ACCENTS)) return PUNCTUATION.test(text) ? 'numbers' : 'unclear';
  const isLongText = bytes.length > SAMPLE_BYTES && !NOT_TEXT.test(text);
  if (isLongText && holdsNumbers(new TextDecoder().decode(bytes.subarray(-SAMPLE_BYTES)), false)) return 'numbers';
  const isUnmarkedUtf16 = (wide: string): boolean => LINE_END.test(wide) && holdsNumbers(wide, false);
  const isLongEnough = bytes.length >= SHORTEST_WITH_ACCENTS;
  return isLongEnough && [sampleAs('utf-16le'), sampleAs('utf-16be')].some(isUnmarkedUtf16) ? 'unmarked-utf-16' : 'raw';
}

function holdsNumbers(text: string, allowsAccents: boolean): boolean {
  const hasAccents = NOT_ASCII.test(text);
  if (NOT_TEXT.test(text) || (hasAccents && !allowsAccents)) return false;
  const lines = text.split(LINE_END).map((line) => line.split(PUNCTUATION).filter((word) => word !== ''));
  const isNumber = (word: string): boolean => NUMBER.test(word);
  const words = lines.flat();
  const count = words.filter(isNumber).length;
  if (count > (hasAccents ? 1 : 0) && 4 * count >= words.length) return true;
  const isHex = lines.length > 2 && /\d/.test(text) && words.every((word) => BARE_HEX.test(word));
  if (isHex || hasColumnOfNumbers(text)) return true;
  const last = lines.findLast((line) => line.length > 0);
  return last?.every(isNumber) ?? false;
}

/** A table may have more columns of names than of numbers. Its first line may be a header, and its last cut short. */
function hasColumnOfNumbers(text: string): boolean {
  const rows = text
    .split(LINE_END)
    .slice(1, -1)
    .map((line) => line.split(/[,;\t]/));
  if (rows.length < 2 || rows.some((cells) => cells.length !== rows[0].length)) return false;
  return rows[0].some((_, column) => rows.every((cells) => NUMBER.test(cells[column].trim())));
}
