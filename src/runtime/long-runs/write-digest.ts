import { createHash } from 'node:crypto';

const SHA_256_BYTES = 32;
/** A hash takes less than 2 GiB in one call. */
const STEP_BYTES = 2 ** 30;

/** Stands for all that a host has written. Copies finish in an order that depends on the config, so that does not count. */
export class WriteDigest {
  readonly bytes: Buffer = Buffer.alloc(SHA_256_BYTES);
  private count: number = 0;

  /** Call it in the order of the host's calls, and its result once the data is known. */
  expect(): (data: Uint8Array) => void {
    const hash = createHash('sha256').update(`${this.count++} `);
    return (data) => {
      for (let offset = 0; offset < data.length; offset += STEP_BYTES)
        hash.update(data.subarray(offset, offset + STEP_BYTES));
      hash.digest().forEach((byte, index) => (this.bytes[index] ^= byte));
    };
  }
}
