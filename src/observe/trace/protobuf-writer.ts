import { closeField, isWhole, LENGTH_BYTES, pieceOf, put, putByte, putDouble, putVarint, type Piece } from './bytes.ts';
import { Chunk } from './chunk.ts';
import { cached, Routes, TextPieces, type FieldFormat, type FieldPieces } from './pieces.ts';
import type { TraceSink } from './trace-output.ts';
import { MESSAGE_ROLES, TRACE_FORMAT_VERSION, type TracedMessage, type TraceWriter } from './traced-message.ts';
import { FIXED_64, LENGTH_DELIMITED, nestedField, tag, textField, VARINT, wholeField } from './wire.ts';

/** The tags of proto/trace.proto. */
export const TraceTag = {
  formatVersion: tag(1, VARINT),
  name: tag(2, LENGTH_DELIMITED),
  message: tag(3, LENGTH_DELIMITED),
  complete: tag(4, VARINT),
} as const;
const ID = tag(1, VARINT);
const CAUSE_ID = tag(2, VARINT);
const SENT_PS = tag(3, VARINT);
const TRANSIT_PS = tag(4, VARINT);
const FROM = tag(5, VARINT);
const TO = tag(6, VARINT);
const TYPE = tag(7, VARINT);
const ROLE = tag(8, VARINT);
const KERNEL = tag(9, VARINT);
const FIELD = tag(10, LENGTH_DELIMITED);
const KEY = tag(1, VARINT);
const WHOLE = tag(2, VARINT);
const NUMBER = tag(3, FIXED_64);
const TEXT = tag(4, LENGTH_DELIMITED);
const FLAG = tag(5, VARINT);
const NUMBERS = tag(6, LENGTH_DELIMITED);
const VALUES = tag(1, LENGTH_DELIMITED);

function putList(view: DataView, start: number, key: Piece, values: readonly number[]): number {
  const field = putByte(view, start, FIELD) + LENGTH_BYTES;
  const numbers = putByte(view, put(view, field, key), NUMBERS) + LENGTH_BYTES;
  let at = putVarint(view, putByte(view, numbers, VALUES), values.length * Float64Array.BYTES_PER_ELEMENT);
  for (let index = 0; index < values.length; index++) at = putDouble(view, at, values[index]);
  return closeField(view, field, closeField(view, numbers, at));
}

function putScalar(view: DataView, start: number, key: Piece, value: number | boolean): number {
  // It is so short that its length takes one byte.
  const field = putByte(view, start, FIELD) + 1;
  let at = put(view, field, key);
  if (typeof value === 'boolean') at = putByte(view, putByte(view, at, FLAG), Number(value));
  else if (isWhole(value)) at = putVarint(view, putByte(view, at, WHOLE), value);
  else at = putDouble(view, putByte(view, at, NUMBER), value);
  putByte(view, field - 1, at - field);
  return at;
}

function putFields(view: DataView, start: number, fields: TracedMessage['fields'], pieces: FieldPieces): number {
  let at = start;
  let position = 0;
  for (const name in fields) {
    const value = fields[name];
    const field = pieces.at(position++, name);
    if (typeof value === 'string') at = put(view, at, field.texts.of(value));
    else if (typeof value === 'object') at = putList(view, at, field.listKey, value);
    else if (value !== undefined) at = putScalar(view, at, field.key, value);
  }
  return at;
}

export class ProtobufTraceWriter implements TraceWriter {
  private readonly indices: Map<string, number> = new Map();
  /** What must precede the messages of the current chunk. */
  private readonly preamble: Uint8Array[] = [wholeField(TraceTag.formatVersion, TRACE_FORMAT_VERSION)];
  private readonly chunk: Chunk;
  private readonly kernels: TextPieces = new TextPieces((name) => this.nameField(KERNEL, name));
  private readonly format: FieldFormat = {
    key: (key) => this.nameField(KEY, key),
    text: (key, text) => nestedField(FIELD, this.nameField(KEY, key), textField(TEXT, text)),
  };
  private readonly routes: Routes<Piece> = new Routes(this.format, ({ from, to, type, role }) =>
    pieceOf(
      this.nameField(FROM, from),
      this.nameField(TO, to),
      this.nameField(TYPE, type),
      wholeField(ROLE, MESSAGE_ROLES.indexOf(role)),
    ),
  );

  constructor(output: TraceSink) {
    this.chunk = new Chunk((bytes) => {
      if (this.preamble.length > 0) output.append(Buffer.concat(this.preamble.splice(0)));
      output.append(bytes);
    });
    this.indexOf('');
  }

  write(message: TracedMessage): void {
    this.chunk.add(this.encode, message);
  }

  finish(): void {
    this.chunk.addPiece(pieceOf(wholeField(TraceTag.complete, 1)));
    this.chunk.flush();
  }

  private readonly encode = (view: DataView, offset: number, message: TracedMessage): number => {
    const { sentPs, kernel } = message;
    const route = this.routes.of(message);
    const start = putByte(view, offset, TraceTag.message) + LENGTH_BYTES;
    let at = putVarint(view, putByte(view, start, ID), message.id);
    at = putVarint(view, putByte(view, at, CAUSE_ID), message.causeId);
    at = putVarint(view, putByte(view, at, SENT_PS), sentPs);
    at = putVarint(view, putByte(view, at, TRANSIT_PS), message.arrivalPs - sentPs);
    at = put(view, at, route.shared);
    if (kernel !== undefined) at = put(view, at, this.kernels.of(kernel));
    return closeField(view, start, putFields(view, at, message.fields, route.fields));
  };

  private nameField(fieldTag: number, name: string): Uint8Array {
    return wholeField(fieldTag, this.indexOf(name));
  }

  private indexOf(name: string): number {
    return cached(this.indices, name, () => {
      this.preamble.push(textField(TraceTag.name, name));
      return this.indices.size;
    });
  }
}
