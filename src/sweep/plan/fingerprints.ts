import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { InputError } from '../../base/errors.ts';

/** 80 bits: short enough for a folder's name, and never the same by chance. */
const DIGITS = 20;

export function fingerprint(value: unknown): string {
  const contents = value instanceof Uint8Array ? value : JSON.stringify(value);
  return createHash('sha256').update(contents).digest('hex').slice(0, DIGITS);
}

export async function fingerprintFile(file: string): Promise<string> {
  const hash = createHash('sha256');
  try {
    await pipeline(createReadStream(file), hash);
  } catch (cause) {
    throw new InputError(`Cannot read ${file}: ${(cause as Error).message}`, { cause });
  }
  return hash.digest('hex').slice(0, DIGITS);
}

/** Calls `make` once for each key. */
export function memoized<Value>(): (key: string, make: () => Value) => Value {
  const values = new Map<string, Value>();
  return (key, make) => values.get(key) ?? values.set(key, make()).get(key)!;
}
