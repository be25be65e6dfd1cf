import { InputError } from '../base/errors.ts';

export function damaged(origin: string, cause: string): InputError {
  return new InputError(
    `${origin}: ${cause}. The file is truncated or corrupt: copy it again in binary mode, or rebuild it.`,
  );
}

/** Little-endian reads from part of an untrusted file. Reading outside it is an InputError that names the part. */
export class Binary {
  readonly bytes: Buffer;

  constructor(
    bytes: Uint8Array,
    readonly origin: string,
    readonly name: string = 'the file',
  ) {
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  get sizeBytes(): number {
    return this.bytes.length;
  }

  part(offset: number, sizeBytes: number, name: string): Binary {
    this.require(offset, sizeBytes, name);
    return new Binary(this.bytes.subarray(offset, offset + sizeBytes), this.origin, name);
  }

  rest(offset: number, name: string): Binary {
    return this.part(offset, Math.max(this.sizeBytes - offset, 0), name);
  }

  startsWith(magic: string): boolean {
    return this.bytes.toString('latin1', 0, magic.length) === magic;
  }

  u8(offset: number): number {
    return this.bytes[this.require(offset, 1)];
  }

  u16(offset: number): number {
    return this.bytes.readUInt16LE(this.require(offset, 2));
  }

  u32(offset: number): number {
    return this.bytes.readUInt32LE(this.require(offset, 4));
  }

  /** For sizes and offsets. It is inexact past 2^53, where none of them is valid. */
  u64(offset: number): number {
    return this.u32(offset) + this.u32(offset + 4) * 2 ** 32;
  }

  i64(offset: number): bigint {
    return this.bytes.readBigInt64LE(this.require(offset, 8));
  }

  /** The text from `offset` to the next NUL, or to the end. */
  text(offset: number = 0): string {
    const end = this.bytes.indexOf(0, this.require(offset, 0, 'a name'));
    return this.bytes.toString('utf8', offset, end < 0 ? undefined : end);
  }

  private require(offset: number, sizeBytes: number, what: string = 'a field'): number {
    if (offset >= 0 && offset + sizeBytes <= this.sizeBytes) return offset;
    const extent = `bytes ${offset} to ${offset + sizeBytes}`;
    throw damaged(this.origin, `${what} (${extent}) lies outside ${this.name}, which has ${this.sizeBytes} bytes`);
  }
}

export function bits(word: number, lowest: number, count: number): number {
  return (word >>> lowest) & (2 ** count - 1);
}

export function roundUp(value: number, alignment: number): number {
  return alignment > 1 ? Math.ceil(value / alignment) * alignment : value;
}
