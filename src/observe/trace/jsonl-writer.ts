import { isWhole, pieceOf, put, putByte, putDecimal, type Piece } from './bytes.ts';
import { Chunk } from './chunk.ts';
import { Routes, TextPieces, type FieldFormat, type FieldPieces } from './pieces.ts';
import type { TraceSink } from './trace-output.ts';
import { TRACE_FORMAT_VERSION, type TracedMessage, type TraceWriter } from './traced-message.ts';

const [ID, CAUSE_ID, ARRIVAL_PS, FIELDS, END] = ['{"id":', ',"causeId":', ',"arrivalPs":', ',"fields":', '}}\n'].map(
  (text) => pieceOf(text),
);
const [COMMA, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT] = Buffer.from(',[]{');

// Every member comes after a comma, and the first comma is then replaced with the bracket that opens them.
const format: FieldFormat = {
  key: (key) => `,${JSON.stringify(key)}:`,
  text: (key, text) => `,${JSON.stringify(key)}:${JSON.stringify(text)}`,
};

function putValue(view: DataView, at: number, value: number | boolean): number {
  return typeof value === 'number' && isWhole(value)
    ? putDecimal(view, at, value)
    : put(view, at, pieceOf(JSON.stringify(value)));
}

function putList(view: DataView, start: number, values: readonly number[]): number {
  let at = start;
  for (let index = 0; index < values.length; index++) at = putValue(view, putByte(view, at, COMMA), values[index]);
  return putByte(view, Math.max(at, putByte(view, start, OPEN_LIST)), CLOSE_LIST);
}

function putFields(view: DataView, start: number, fields: TracedMessage['fields'], pieces: FieldPieces): number {
  let at = start;
  let position = 0;
  for (const name in fields) {
    const value = fields[name];
    const field = pieces.at(position++, name);
    if (value === undefined) continue;
    at = put(view, at, typeof value === 'string' ? field.texts.of(value) : field.key);
    if (typeof value === 'object') at = putList(view, at, value);
    else if (typeof value !== 'string') at = putValue(view, at, value);
  }
  return Math.max(at, putByte(view, start, OPEN_OBJECT));
}

/** A line with the version, a line for each message, and a line that says that nothing is missing. */
export class JsonlTraceWriter implements TraceWriter {
  private readonly chunk: Chunk;
  private readonly kernels: TextPieces = new TextPieces((name) => `,"kernel":${JSON.stringify(name)},"fields":`);
  private readonly routes: Routes<Piece> = new Routes(format, ({ type, role, from, to }) =>
    pieceOf(`,${JSON.stringify({ type, role, from, to }).slice(1, -1)},"sentPs":`),
  );

  constructor(output: TraceSink) {
    this.chunk = new Chunk((bytes) => output.append(bytes));
    this.writeLine({ formatVersion: TRACE_FORMAT_VERSION });
  }

  write(message: TracedMessage): void {
    this.chunk.add(this.encode, message);
  }

  finish(): void {
    this.writeLine({ complete: true });
    this.chunk.flush();
  }

  private writeLine(value: object): void {
    this.chunk.addPiece(pieceOf(`${JSON.stringify(value)}\n`));
  }

  private readonly encode = (view: DataView, start: number, message: TracedMessage): number => {
    const { kernel } = message;
    const route = this.routes.of(message);
    let at = putDecimal(view, put(view, start, ID), message.id);
    at = putDecimal(view, put(view, at, CAUSE_ID), message.causeId);
    at = putDecimal(view, put(view, at, route.shared), message.sentPs);
    at = putDecimal(view, put(view, at, ARRIVAL_PS), message.arrivalPs);
    at = put(view, at, kernel === undefined ? FIELDS : this.kernels.of(kernel));
    return put(view, putFields(view, at, message.fields, route.fields), END);
  };
}
