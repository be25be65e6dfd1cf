import { createHash } from 'node:crypto';
import { closeSync, existsSync, fsyncSync, ftruncateSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { OutputError } from '../../base/errors.ts';
import { createLike, describeWriteFailure, oldFileAt, targetOf, writeWhole } from '../../base/output-file.ts';

/** How much a writer gathers before it appends. */
export const CHUNK_BYTES = 1 << 16;
/** A file that has filled its disk gives back its second half, up to this, so that the reports find room. */
const MOST_RETURNED_BYTES = 2 ** 30;

export type OutputErrorHandler = (error: OutputError) => void;

export interface TraceSink {
  /** Takes whole entries. */
  append(data: Uint8Array | string): void;
}

function rethrow(error: OutputError): never {
  throw error;
}

/** The same in each run, so that runs which are killed leave one such file at most. */
function asideNameOf(target: string): string {
  return join(
    dirname(target),
    `.gcnsim-old-${createHash('sha256').update(basename(target)).digest('hex').slice(0, 16)}`,
  );
}

function freePartialNameOf(file: string): string {
  const extension = extname(file);
  const stem = file.slice(0, file.length - extension.length);
  for (let count = 1; ; count++) {
    const name = `${stem}.partial${count > 1 ? count : ''}${extension}`;
    if (!existsSync(name)) return name;
  }
}

/**
 * A file that grows under its own name, so that it can be read during a run and after a kill. The old file waits aside
 * until the end, and comes back if a write fails. Writes are synchronous, so a fast run cannot pile up data in memory.
 */
export class TraceOutput implements TraceSink {
  /** Nothing more is written then. */
  hasFailed: boolean = false;
  private descriptor: number | undefined;
  private target: string = '';
  private aside: string | undefined;
  private sizeBytes: number = 0;
  /** Offsets between entries, about a chunk apart. */
  private readonly cuts: number[] = [];

  /** `what` is such as "the trace". */
  constructor(
    private readonly file: string,
    private readonly what: string,
    private readonly onError: OutputErrorHandler = rethrow,
  ) {}

  append(data: Uint8Array | string): void {
    if (this.hasFailed) return;
    try {
      this.sizeBytes += writeWhole((this.descriptor ??= this.open()), data);
    } catch (cause) {
      return this.fail(cause);
    }
    if (this.sizeBytes >= (this.cuts.at(-1) ?? -Infinity) + CHUNK_BYTES) this.cuts.push(this.sizeBytes);
  }

  close(): void {
    if (this.descriptor === undefined) return;
    try {
      // A network file system may tell of a full disk only now.
      fsyncSync(this.descriptor);
    } catch (cause) {
      return this.fail(cause);
    }
    this.release();
  }

  /** Leaves the old file as it was, for a run that never began. */
  discard(): void {
    this.hasFailed = true;
    if (this.descriptor === undefined) return;
    if (this.aside === undefined) rmSync(this.target, { force: true });
    else renameSync(this.aside, this.target);
    this.release();
  }

  private open(): number {
    const old = oldFileAt(this.file);
    this.target = targetOf(this.file);
    if (old) {
      renameSync(this.target, asideNameOf(this.target));
      this.aside = asideNameOf(this.target);
      process.on('exit', this.release);
    }
    return createLike(this.target, old);
  }

  private readonly release = (): void => {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    if (this.aside !== undefined) rmSync(this.aside, { force: true });
    this.descriptor = this.aside = undefined;
    process.off('exit', this.release);
  };

  private fail(cause: unknown): void {
    this.hasFailed = true;
    let outcome: string;
    try {
      outcome = this.salvage(/^(ENOSPC|EDQUOT)$/.test((cause as NodeJS.ErrnoException).code ?? ''));
    } catch {
      outcome = this.aside === undefined ? '' : ` The old file is now ${this.aside}.`;
    }
    this.aside = undefined;
    this.release();
    this.onError(new OutputError(describeWriteFailure(this.file, this.what, cause) + outcome, { cause }));
  }

  /** Ends the file at a whole entry, and puts the old one back. Returns what to tell of it. */
  private salvage(isDiskFull: boolean): string {
    const { descriptor, target, aside, sizeBytes, cuts } = this;
    let kept: string | undefined;
    if (descriptor !== undefined && sizeBytes === 0) rmSync(target);
    else if (descriptor !== undefined) {
      const mostBytes = Math.max(sizeBytes / 2, sizeBytes - MOST_RETURNED_BYTES);
      ftruncateSync(descriptor, isDiskFull ? (cuts.findLast((cut) => cut <= mostBytes) ?? cuts[0]) : sizeBytes);
      kept = aside === undefined ? target : freePartialNameOf(target);
      renameSync(target, kept);
    }
    if (aside !== undefined) renameSync(aside, target);
    if (kept === undefined) return '';
    return kept === target ? ' The file holds the start of the run.' : ` The start of the run is in ${kept}.`;
  }
}
