import { closeSync, openSync, readdirSync, readlinkSync, readSync, writeSync } from 'node:fs';
import { InputError } from '../base/errors.ts';
import { PAGE_BYTES } from '../protocol/translation/physical-address.ts';
import { fail } from './status.ts';

const LONGEST_STRING_BYTES = 2 ** 20;

/** The memory of the real program. A bad pointer makes the HIP call fail, and harms nobody. */
export class ProgramMemory {
  private descriptor: number;

  constructor(private readonly pid: number) {
    try {
      this.descriptor = openSync(`/proc/${pid}/mem`, 'r+');
    } catch (cause) {
      const advice = 'exec needs the right to trace its own child: see kernel.yama.ptrace_scope';
      throw new InputError(`Cannot reach the program's memory (${(cause as Error).message}). ${advice}.`, { cause });
    }
  }

  get threadCount(): number {
    return readdirSync(`/proc/${this.pid}/task`).length;
  }

  get workingFolder(): string {
    return readlinkSync(`/proc/${this.pid}/cwd`);
  }

  read(address: number, sizeBytes: number): Buffer {
    const bytes = Buffer.allocUnsafe(sizeBytes);
    this.readInto(address, bytes);
    return bytes;
  }

  readInto(address: number, bytes: Uint8Array): void {
    this.move(readSync, address, bytes);
  }

  write(address: number, bytes: Uint8Array): void {
    this.move(writeSync, address, bytes);
  }

  /** Consecutive pointers or sizes. */
  words(address: number, count: number): number[] {
    const bytes = this.read(address, 8 * count);
    return Array.from({ length: count }, (_, index) => Number(bytes.readBigUInt64LE(8 * index)));
  }

  string(address: number): string {
    let bytes: Buffer = Buffer.alloc(0);
    while (!bytes.includes(0) && bytes.length < LONGEST_STRING_BYTES) {
      const next = address + bytes.length;
      bytes = Buffer.concat([bytes, this.read(next, PAGE_BYTES - (next % PAGE_BYTES))]);
    }
    return bytes.toString('utf8', 0, bytes.indexOf(0));
  }

  setWords(address: number, ...values: number[]): void {
    this.write(address, new Uint8Array(BigUint64Array.from(values, BigInt).buffer));
  }

  setInts(address: number, ...values: number[]): void {
    this.write(address, new Uint8Array(Int32Array.from(values).buffer));
  }

  /** Cut to fit, with its closing 0. */
  setString(address: number, text: string, capacityBytes: number): void {
    if (capacityBytes < 1) fail('InvalidValue');
    this.write(address, Buffer.concat([Buffer.from(text).subarray(0, capacityBytes - 1), Buffer.of(0)]));
  }

  close(): void {
    closeSync(this.descriptor);
    // A call may still be in progress, and must not write to the next file that gets this number.
    this.descriptor = -1;
  }

  private move(
    transfer: (descriptor: number, bytes: Uint8Array, offset: number, length: number, position: number) => number,
    address: number,
    bytes: Uint8Array,
  ): void {
    for (let done = 0; done < bytes.length;) {
      let count: number;
      try {
        count = transfer(this.descriptor, bytes, done, Math.min(bytes.length - done, 2 ** 30), address + done);
      } catch {
        count = 0;
      }
      done += count || fail('InvalidValue');
    }
  }
}

/** Where some functions lie in the program. */
export interface ProgramFunctions {
  readonly malloc: number;
  readonly mmap: number;
  readonly munmap: number;
  readonly end: number;
}
