import { existsSync, mkdirSync, mkdtempSync, rmdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from './engine/errors.ts';

function cannotWrite(file: string, what: string, cause: unknown): InputError {
  return new InputError(
    `${file}: cannot write ${what} (${(cause as Error).message}). Name a file in a folder that exists and is writable.`,
    { cause },
  );
}

/** The same for all paths that lead to one file, as through a link, whether or not it exists yet. */
export function identityOf(file: string): string {
  const path = resolve(file);
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return `${dev}:${ino}`;
  } catch {
    return dirname(path) === path ? path : `${identityOf(dirname(path))}/${basename(path)}`;
  }
}

/** Refuses, before a long run, a file that could not be written after it. `what` is such as "the report". */
export function checkWritable(file: string, what: string): void {
  if (file === '') throw new InputError(`The name of ${what} is empty. Name a file.`);
  try {
    const folder = dirname(file);
    if (!existsSync(`${folder}/`)) throw new Error(`there is no folder ${folder}`);
    // Permissions do not tell: root may write everywhere, and still cannot in /proc.
    rmdirSync(mkdtempSync(join(folder, '.gcnsim-')));
    const existing = statSync(file, { throwIfNoEntry: false });
    // An atomic write would put a file in the place of a device or a pipe.
    if (existing && !existing.isFile())
      throw new Error(`it is ${existing.isDirectory() ? 'a folder' : 'not a regular file'}`);
  } catch (cause) {
    throw cannotWrite(file, what, cause);
  }
}

/** With its parents. Node's own recursion never ends where a folder refuses new entries as missing, as /proc does. */
export function makeFolder(folder: string): void {
  if (existsSync(`${folder}/`)) return;
  makeFolder(dirname(folder));
  mkdirSync(folder);
}

/** The file appears whole or not at all. */
export async function writeAtomically(file: string, what: string, contents: string | Uint8Array): Promise<void> {
  const { default: writeFileAtomic } = await import('write-file-atomic');
  try {
    writeFileAtomic.sync(file, contents as string | Buffer);
  } catch (cause) {
    throw cannotWrite(file, what, cause);
  }
}
