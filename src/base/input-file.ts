import { readFileSync, statSync } from 'node:fs';

let filesRead: Set<string> | undefined;

/** Runs `read`, and also tells which files it took through `readRegularFile`. */
export function withFilesRead<Result>(read: () => Result): { result: Result; files: string[] } {
  const files = new Set<string>();
  filesRead = files;
  try {
    return { result: read(), files: [...files] };
  } finally {
    filesRead = undefined;
  }
}

/** Throws a reason that reads well after "cannot read FILE". A device or a pipe is refused, since it may never end. */
export function checkRegularFile(path: string, maxBytes: number = Infinity): void {
  const status = statSync(path, { throwIfNoEntry: false });
  if (!status) throw new Error('there is no such file');
  if (!status.isFile()) throw new Error(`it is ${status.isDirectory() ? 'a folder' : 'not a regular file'}`);
  if (status.size > maxBytes) throw new Error(`it is larger than the limit of ${maxBytes / 2 ** 20} MiB`);
  filesRead?.add(path);
}

export function readRegularFile(path: string, maxBytes: number = Infinity): Buffer {
  checkRegularFile(path, maxBytes);
  return readFileSync(path);
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    // Any text may be tried as a path, even one that is too long to be one.
    return false;
  }
}
