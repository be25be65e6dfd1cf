import { createHash, randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { packagePath } from '../../src/base/package-root.ts';

const CACHE = packagePath('.cache', 'kernels');

/**
 * The path of the file or folder that `key` stands for. If the cache lacks it, `make` writes it to the path that it is
 * given. Test runs share the cache, so an entry appears whole or not at all.
 */
export async function cached(key: unknown, extension: string, make: (path: string) => Promise<unknown>) {
  const name = createHash('sha256').update(JSON.stringify(key)).digest('hex').slice(0, 32);
  const path = `${CACHE}/${name}${extension}`;
  if (existsSync(path)) return path;
  mkdirSync(CACHE, { recursive: true });
  const partial = `${CACHE}/${randomUUID()}${extension}`;
  try {
    await make(partial);
    if (!existsSync(path)) renameSync(partial, path);
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
  return path;
}
