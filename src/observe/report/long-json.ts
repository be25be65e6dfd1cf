import { closeSync, openSync, readSync } from 'node:fs';
import { checkRegularFile } from '../../base/input-file.ts';

const CHUNK_BYTES = 2 ** 16;
/** Node cannot hold a longer string. */
const MAX_TEXT_LENGTH = 500 * 2 ** 20;
/** Enough for a key, and any likely white space after it. */
const KEY_LOOKBACK = 256;
const [QUOTE, BACKSLASH, COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\,[]{}');

function* chunksOf(file: string): Iterable<string> {
  checkRegularFile(file);
  const descriptor = openSync(file, 'r');
  try {
    const [bytes, decoder] = [Buffer.alloc(CHUNK_BYTES), new TextDecoder()];
    for (let length; (length = readSync(descriptor, bytes)) > 0;) {
      yield decoder.decode(bytes.subarray(0, length), { stream: true });
    }
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Reads a JSON object whose list `listKey` may be longer than any string. Each entry of that list is parsed by itself
 * and passed through `reduce`. This only finds where entries end: `JSON.parse` checks all the text.
 */
export function readLongJson(file: string, listKey: string, reduce: (entry: unknown) => unknown): unknown {
  const keyPattern = new RegExp(`[{,]\\s*"${listKey}"\\s*:\\s*\\[$`);
  let entries: unknown[] | undefined;
  let [outside, pending, recent] = ['', '', ''];
  let [depth, inList, inString, isEscaped] = [0, false, false, false];
  for (const chunk of chunksOf(file)) {
    let start = 0;
    for (let index = 0; index < chunk.length; index++) {
      const code = chunk.charCodeAt(index);
      if (inString) {
        inString = isEscaped || code !== QUOTE;
        isEscaped = !isEscaped && code === BACKSLASH;
      } else if (code === QUOTE) inString = true;
      else if (code === OPEN_LIST || code === OPEN_OBJECT) {
        if (++depth !== 2 || !keyPattern.test((recent + chunk.slice(0, index + 1)).slice(-KEY_LOOKBACK))) continue;
        outside += pending + chunk.slice(start, index + 1);
        [entries, inList, pending, start] = [[], true, '', index + 1];
      } else if (code === COMMA || code === CLOSE_LIST || code === CLOSE_OBJECT) {
        if (inList && depth === 2) {
          const text = pending + chunk.slice(start, index);
          inList = code === COMMA;
          if (inList || entries!.length > 0 || text.trim() !== '') entries!.push(reduce(JSON.parse(text)));
          [pending, start] = ['', inList ? index + 1 : index];
        }
        if (code !== COMMA) depth--;
      }
    }
    pending += chunk.slice(start);
    recent = chunk.slice(-KEY_LOOKBACK);
    if (outside.length + pending.length > MAX_TEXT_LENGTH) {
      throw new Error(`apart from "${listKey}", it is larger than the limit of ${MAX_TEXT_LENGTH / 2 ** 20} MiB`);
    }
  }
  const contents: unknown = JSON.parse(outside + pending);
  return entries ? { ...(contents as object), [listKey]: entries } : contents;
}
