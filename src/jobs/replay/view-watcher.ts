import { crc32 } from 'node:zlib';
import type { Recording } from './recording.ts';
import type { BufferHandle, Step } from './steps.ts';

/** Finds what a program reads and writes through `view`, as it does for pinned and managed memory. */
export class ViewWatcher {
  /** A view is watched until the next call, or the next view. */
  private open: { readonly buffer: BufferHandle; readonly bytes: Uint8Array } | undefined;
  private before: Buffer = Buffer.alloc(0);
  /** By address, as last recorded. */
  private readonly checksums: Map<number, number> = new Map();

  constructor(
    private readonly recording: Recording,
    private readonly add: (step: Step) => void,
  ) {}

  watch(buffer: BufferHandle, bytes: Uint8Array): void {
    this.settle();
    if (this.before.length < bytes.length) this.before = Buffer.allocUnsafe(bytes.length);
    this.before.set(bytes);
    this.open = { buffer, bytes };
  }

  /** Has the replay check that it finds the same. A program that sleeps may be waiting for these very bytes. */
  noteContents(buffer: BufferHandle, bytes: Uint8Array, afterSleep: boolean): void {
    const checksum = crc32(bytes);
    if (!afterSleep && this.checksums.get(buffer.address) === checksum) return;
    this.checksums.set(buffer.address, checksum);
    this.add({ kind: 'view', buffer, checksum, afterSleep });
  }

  /** Records only the bytes that have changed, since a kernel may be writing those between them. */
  settle(): void {
    if (!this.open) return;
    const { buffer, bytes } = this.open;
    const before = this.before.subarray(0, bytes.length);
    this.open = undefined;
    if (before.equals(bytes)) return;
    const first = bytes.findIndex((byte, index) => byte !== before[index]);
    const end = bytes.findLastIndex((byte, index) => byte !== before[index]) + 1;
    const changed = new Uint8Array(Math.ceil((end - first) / 8));
    for (let index = 0; index < end - first; index++)
      if (bytes[first + index] !== before[first + index]) changed[index >>> 3] |= 1 << (index & 7);
    const { recording } = this;
    this.add({
      kind: 'write',
      buffer: { ...buffer, type: 'u8', address: buffer.address + first, sizeBytes: end - first },
      bytes: recording.store(bytes.subarray(first, end)),
      changed: recording.store(changed),
    });
  }
}
