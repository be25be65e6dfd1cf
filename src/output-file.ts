import { randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fsyncSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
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

/** What a file holds: all at once, or in pieces that are made as they are written, so that no string need hold it all. */
export type Contents = string | Uint8Array | Iterable<string | Uint8Array>;

/** Small pieces of text are gathered to this length, which saves system calls. */
const GATHERED_LENGTH = 1 << 16;

function* gathered(contents: Contents): Iterable<string | Uint8Array> {
  if (typeof contents === 'string' || contents instanceof Uint8Array) return yield contents;
  let text = '';
  for (const piece of contents) {
    if (typeof piece === 'string') text += piece;
    if (typeof piece === 'string' && text.length < GATHERED_LENGTH) continue;
    yield text;
    text = '';
    if (typeof piece !== 'string') yield piece;
  }
  yield text;
}

/** The file appears whole, or this throws and the old file stays. A link is written through. */
export function writeAtomicallySync(file: string, what: string, contents: Contents): void {
  let draft: string | undefined;
  try {
    const old = statSync(file, { throwIfNoEntry: false });
    const target = old ? realpathSync(file) : file;
    draft = join(dirname(target), `.gcnsim-${randomUUID()}`);
    const descriptor = openSync(draft, 'wx', old?.mode);
    try {
      // Unlike writeSync, this goes on after a short write, and so meets the error behind it.
      for (const piece of gathered(contents)) writeFileSync(descriptor, piece);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(draft, target);
  } catch (cause) {
    if (draft) rmSync(draft, { force: true });
    throw cause instanceof Error && 'syscall' in cause ? cannotWrite(file, what, cause) : cause;
  }
}

export async function writeAtomically(file: string, what: string, contents: Contents): Promise<void> {
  writeAtomicallySync(file, what, contents);
}
