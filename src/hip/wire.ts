import protobuf from 'protobufjs/minimal.js';
import { InputError } from '../base/errors.ts';
import { FIXED_64, LENGTH_DELIMITED, tag } from '../observe/trace/wire.ts';

/** The messages of proto/hip.proto. */
export interface WireCall {
  readonly function: string;
  readonly words: readonly bigint[];
}

export interface WireReply {
  readonly result?: number | bigint;
  readonly invoke?: number;
  readonly arguments?: readonly (number | bigint)[];
  readonly standardOutput?: string;
  readonly standardError?: string;
}

const LENGTH_BYTES = 4;
const LONGEST_CALL_BYTES = 1024;

const damaged = (): InputError =>
  new InputError(
    'The program sent something that is no HIP call. Has it closed or reused the descriptor of the connection?',
  );

function decodeCall(bytes: Buffer): WireCall {
  const reader = protobuf.Reader.create(bytes);
  const field = (number: number): Buffer => {
    if (reader.uint32() !== tag(number, LENGTH_DELIMITED)) throw damaged();
    return Buffer.from(reader.bytes());
  };
  try {
    const [name, words] = [field(1), field(2)];
    const count = Math.ceil(words.length / 8);
    return {
      function: name.toString('latin1'),
      words: Array.from({ length: count }, (_, at) => words.readBigUInt64LE(8 * at)),
    };
  } catch {
    throw damaged();
  }
}

/** Cuts the bytes of one connection into calls. */
export class CallReader {
  private pending: Buffer = Buffer.alloc(0);

  *read(chunk: Buffer): Generator<WireCall> {
    this.pending = Buffer.concat([this.pending, chunk]);
    while (this.pending.length >= LENGTH_BYTES) {
      const end = LENGTH_BYTES + this.pending.readUInt32LE(0);
      if (end > LONGEST_CALL_BYTES) throw damaged();
      if (end > this.pending.length) return;
      const bytes = this.pending.subarray(LENGTH_BYTES, end);
      this.pending = this.pending.subarray(end);
      yield decodeCall(bytes);
    }
  }
}

export function encodeReply(reply: WireReply): Uint8Array {
  const writer = protobuf.Writer.create().fixed32(0);
  const word = (value: number | bigint): void => {
    const bits = BigInt.asUintN(64, BigInt(value));
    writer.fixed32(Number(bits & 0xffff_ffffn)).fixed32(Number(bits >> 32n));
  };
  for (const [field, value] of [
    [1, reply.result],
    [2, reply.invoke],
  ] as const) {
    if (!value) continue;
    writer.uint32(tag(field, FIXED_64));
    word(value);
  }
  if (reply.arguments) {
    writer.uint32(tag(3, LENGTH_DELIMITED)).uint32(8 * reply.arguments.length);
    reply.arguments.forEach(word);
  }
  if (reply.standardOutput) writer.uint32(tag(4, LENGTH_DELIMITED)).string(reply.standardOutput);
  if (reply.standardError) writer.uint32(tag(5, LENGTH_DELIMITED)).string(reply.standardError);
  const frame = writer.finish();
  new DataView(frame.buffer, frame.byteOffset).setUint32(0, frame.length - LENGTH_BYTES, true);
  return frame;
}
