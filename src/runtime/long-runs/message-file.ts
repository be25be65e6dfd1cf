// Reads a file of protobuf in parts. protobufjs decodes only what is all in memory.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { resolve } from 'node:path';
import protobuf from 'protobufjs';

export interface FileRange {
  readonly start: number;
  readonly end: number;
}

/** A tag and a length, or a tag and a number. */
const MOST_HEADER_BYTES = 15;
const LENGTH_DELIMITED = 2;

function versionOf(descriptor: number): string {
  const { ino, size, mtimeNs } = fstatSync(descriptor, { bigint: true });
  return `${ino} ${size} ${mtimeNs}`;
}

export class MessageFile {
  readonly whole: FileRange;
  private readonly path: string;
  private readonly version: string;
  private descriptor: number | undefined;

  constructor(file: string) {
    this.path = resolve(file);
    this.descriptor = openSync(this.path, 'r');
    this.version = versionOf(this.descriptor);
    this.whole = { start: 0, end: fstatSync(this.descriptor).size };
  }

  /** Decodes the message in `range`, but for one field of bytes or messages, of which it gives only the places. */
  decodeAround(type: protobuf.Type, range: FileRange, fieldName: string): { rest: unknown; places: FileRange[] } {
    const heldTag = (type.fields[fieldName].id << 3) | LENGTH_DELIMITED;
    const others: Uint8Array[] = [];
    const places: FileRange[] = [];
    for (let start = range.start; start < range.end;) {
      const header = protobuf.Reader.create(this.read({ start, end: Math.min(start + MOST_HEADER_BYTES, range.end) }));
      const tag = header.uint32();
      let length = 0;
      if ((tag & 7) === LENGTH_DELIMITED) length = header.uint32();
      else header.skipType(tag & 7);
      const end = start + header.pos + length;
      if (end > range.end) throw new Error('a field goes past its message');
      if (tag === heldTag) places.push({ start: end - length, end });
      else others.push(this.read({ start, end }));
      start = end;
    }
    return { rest: type.toObject(type.decode(Buffer.concat(others)), { longs: Number, defaults: true }), places };
  }

  /** After `close`, each read opens the file again, so that nobody has to know which is the last. */
  read({ start, end }: FileRange): Buffer {
    const descriptor = this.descriptor ?? openSync(this.path, 'r');
    try {
      if (this.descriptor === undefined && versionOf(descriptor) !== this.version) throw new Error('it has changed');
      const bytes = Buffer.allocUnsafe(end - start);
      for (let at = 0; at < bytes.length;) {
        const count = readSync(descriptor, bytes, at, bytes.length - at, start + at);
        if (count === 0) throw new Error('it has changed');
        at += count;
      }
      return bytes;
    } finally {
      if (this.descriptor === undefined) closeSync(descriptor);
    }
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }
}
