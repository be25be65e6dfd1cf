import { execFileSync } from 'node:child_process';
import { closeSync, constants, fsyncSync, openSync, renameSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { InputError } from '../base/errors.ts';
import { describeWriteFailure, makeTemporaryFolder, writeWhole } from '../base/output-file.ts';

/** Holds a run's summary and its last message. */
const TAIL_BYTES = 2 ** 20;

export interface Pipe {
  readonly reader: Readable;
  /** A descriptor to hand to a child, and then to close. */
  readonly writer: number;
}

/** Node's own pipes are sockets, which a user's program could not open again as /dev/stdout. */
export function openPipes(count: number): Pipe[] {
  const folder = makeTemporaryFolder();
  try {
    const paths = Array.from({ length: count }, (_, index) => join(folder, String(index)));
    execFileSync('mkfifo', paths, { stdio: 'pipe' });
    return paths.map((path) => ({
      reader: new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false }),
      writer: openSync(path, 'w'),
    }));
  } catch (cause) {
    throw new InputError(`Cannot make a pipe for a program's output: ${(cause as Error).message}`, { cause });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * Copies what a run prints to FILE.part, which becomes FILE once it is whole. The run does not get the file itself,
 * since few programs notice when their output is cut short.
 */
export class RunLog {
  /** The message of the first write that failed. */
  failure: string | undefined;
  readonly ended: Promise<unknown>;
  private readonly draft: string;
  private descriptor: number | undefined;
  private readonly lastChunks: Buffer[] = [];
  private lastBytes: number = 0;

  constructor(
    private readonly source: Readable,
    private readonly file: string,
    private readonly what: string,
  ) {
    this.draft = `${file}.part`;
    this.attempt(() => (this.descriptor = openSync(this.draft, 'w')));
    this.ended = new Promise((resolve) => source.once('close', resolve));
    source.on('data', (chunk: Buffer) => this.append(chunk));
    source.on('error', (cause) => (this.failure ??= describeWriteFailure(file, what, cause)));
  }

  get tail(): string {
    return Buffer.concat(this.lastChunks).toString();
  }

  close(): void {
    const { descriptor } = this;
    this.source.destroy();
    if (descriptor === undefined) return;
    this.attempt(() => fsyncSync(descriptor));
    closeSync(descriptor);
    this.attempt(() => renameSync(this.draft, this.file));
    rmSync(this.draft, { force: true });
  }

  private append(chunk: Buffer): void {
    this.attempt(() => writeWhole(this.descriptor!, chunk));
    this.lastChunks.push(chunk);
    this.lastBytes += chunk.length;
    if (this.lastBytes < 2 * TAIL_BYTES) return;
    this.lastChunks.push(Buffer.concat(this.lastChunks.splice(0)).subarray(-TAIL_BYTES));
    this.lastBytes = TAIL_BYTES;
  }

  private attempt(action: () => void): void {
    try {
      if (this.failure === undefined) action();
    } catch (cause) {
      this.failure = describeWriteFailure(this.file, this.what, cause);
    }
  }
}
