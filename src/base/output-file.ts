import {
  closeSync,
  existsSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  type Stats,
  writeSync,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { InputError, OutputError } from './errors.ts';

const ADVICE: Readonly<Record<string, string | undefined>> = {
  ENOSPC: 'Make room on the disk, or name a file on another.',
  EDQUOT: 'Make room in your quota, or name a file on another disk.',
  EFBIG: 'Raise the limit on the size of files (ulimit -f), or name a file on another disk.',
};

/** `what` is such as "the report". */
export function describeWriteFailure(file: string, what: string, cause: unknown): string {
  const { code = '', message } = cause as NodeJS.ErrnoException;
  // Node ends its message with the system call and its paths, which may be those of a draft.
  const reason = code ? message.replace(/, \w+( '.*)?$/s, '') : message;
  const advice = ADVICE[code] ?? 'Name a file in a folder that exists and is writable.';
  return `${file}: cannot write ${what} (${reason}). ${advice}`;
}

/** Where a write to `file` lands: at the end of its links, whether or not a file is there yet. */
export function targetOf(file: string): string {
  // Throws if the links form a cycle.
  if (statSync(file, { throwIfNoEntry: false })) return realpathSync.native(file);
  if (!existsSync(`${dirname(file)}/`)) throw new Error(`there is no folder ${dirname(file)}`);
  if (file.endsWith('/')) throw new Error('it names a folder');
  const folder = realpathSync.native(dirname(file));
  if (!lstatSync(file, { throwIfNoEntry: false })) return join(folder, basename(file));
  const linked = readlinkSync(file);
  // `join` would cancel a `..` against the name before it, which may be a link.
  return targetOf(isAbsolute(linked) ? linked : `${folder}/${linked}`);
}

/** The same for all paths that lead to one file, as through a link, whether or not it exists yet. */
export function identityOf(file: string): string {
  try {
    const status = statSync(file, { bigint: true, throwIfNoEntry: false });
    return status ? `${status.dev}:${status.ino}` : targetOf(file);
  } catch {
    return resolve(file);
  }
}

/** What a write would replace. It must not put a file in the place of a device or a pipe. */
export function oldFileAt(file: string): Stats | undefined {
  const old = statSync(file, { throwIfNoEntry: false });
  if (old && !old.isFile()) throw new Error(`it is ${old.isDirectory() ? 'a folder' : 'not a regular file'}`);
  return old;
}

/** Refuses, before a long run, a file that could not be written after it. `what` is such as "the report". */
export function checkWritable(file: string, what: string): void {
  if (file === '') throw new InputError(`The name of ${what} is empty. Name a file.`);
  try {
    oldFileAt(file);
    // Permissions do not tell: root may write everywhere, and still cannot in /proc.
    rmdirSync(mkdtempSync(join(dirname(targetOf(file)), '.gcnsim-')));
  } catch (cause) {
    throw new InputError(describeWriteFailure(file, what, cause), { cause });
  }
}

/** A private folder for intermediate files. The caller removes it. */
export function makeTemporaryFolder(): string {
  try {
    return mkdtempSync(join(process.getBuiltinModule('node:os').tmpdir(), 'gcnsim-'));
  } catch (cause) {
    const reason = (cause as Error).message.split(',')[0];
    throw new InputError(
      `${process.getBuiltinModule('node:os').tmpdir()}: cannot write temporary files (${reason}). Set TMPDIR to a folder that exists and is writable.`,
      { cause },
    );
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

/** Node refuses to write 2 GiB in one call. */
const MOST_BYTES_PER_WRITE = 2 ** 30;

/** Goes on after a short write, and so meets the error behind it. Returns the number of bytes. */
export function writeWhole(descriptor: number, data: string | Uint8Array): number {
  const bytes = typeof data === 'string' ? Buffer.from(data) : data;
  for (let at = 0; at < bytes.length;) at += writeSync(descriptor, bytes.subarray(at, at + MOST_BYTES_PER_WRITE));
  return bytes.length;
}

/** Creates a file that is to take the place of `old`, with its permissions and, where allowed, its owner. */
export function createLike(file: string, old: Stats | undefined): number {
  const descriptor = openSync(file, 'wx', old?.mode);
  if (!old) return descriptor;
  try {
    // The umask has narrowed the mode.
    fchmodSync(descriptor, old.mode & 0o777);
    fchownSync(descriptor, process.getuid?.() === 0 ? old.uid : -1, old.gid);
  } catch {
    // Some file systems have no permissions, and a user can give a file only to the groups that they are in.
  }
  return descriptor;
}

function orFail<Result>(file: string, what: string, action: () => Result): Result {
  try {
    return action();
  } catch (cause) {
    throw new OutputError(describeWriteFailure(file, what, cause), { cause });
  }
}

/** The file appears whole, or this throws an OutputError and the old file stays. A link is written through. */
export function writeAtomicallySync(file: string, what: string, contents: Contents): void {
  const attempt = <Result>(action: () => Result): Result => orFail(file, what, action);
  const [old, target] = attempt(() => [oldFileAt(file), targetOf(file)] as const);
  const draft = join(dirname(target), `.gcnsim-${crypto.randomUUID()}`);
  const descriptor = attempt(() => createLike(draft, old));
  const discard = (): void => rmSync(draft, { force: true });
  process.on('exit', discard);
  try {
    try {
      for (const piece of gathered(contents)) attempt(() => writeWhole(descriptor, piece));
      // A network file system may tell of a full disk only now.
      attempt(() => fsyncSync(descriptor));
    } finally {
      attempt(() => closeSync(descriptor));
    }
    attempt(() => renameSync(draft, target));
  } catch (error) {
    discard();
    throw error;
  } finally {
    process.off('exit', discard);
  }
}

export async function writeAtomically(file: string, what: string, contents: Contents): Promise<void> {
  writeAtomicallySync(file, what, contents);
}
