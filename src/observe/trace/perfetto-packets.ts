import { PS_PER_NS } from '../../engine/clock.ts';
import {
  closeField,
  isWhole,
  LENGTH_BYTES,
  pieceOf,
  put,
  putByte,
  putDouble,
  putFixed64,
  putVarint,
  type Piece,
} from './bytes.ts';
import { Chunk } from './chunk.ts';
import { TextPieces, type FieldFormat, type FieldPieces } from './pieces.ts';
import type { TraceSink } from './trace-output.ts';
import type { TracedMessage } from './traced-message.ts';
import { FIXED_64, LENGTH_DELIMITED, nestedField, tag, textField, VARINT, wholeField } from './wire.ts';

// The field numbers of Perfetto's protos/perfetto/trace/perfetto_trace.proto.
const PACKET = tag(1, LENGTH_DELIMITED);
const Packet = {
  timestamp: tag(8, VARINT),
  sequenceId: tag(10, VARINT),
  trackEvent: tag(11, LENGTH_DELIMITED),
  trackDescriptor: tag(60, LENGTH_DELIMITED),
} as const;
const Track = {
  uuid: tag(1, VARINT),
  name: tag(2, LENGTH_DELIMITED),
  parentUuid: tag(5, VARINT),
  counter: tag(8, LENGTH_DELIMITED),
} as const;
const Event = {
  annotation: tag(4, LENGTH_DELIMITED),
  type: tag(9, VARINT),
  trackUuid: tag(11, VARINT),
  name: tag(23, LENGTH_DELIMITED),
  counterValue: tag(30, VARINT),
  flowId: tag(47, FIXED_64),
  terminatingFlowId: tag(48, FIXED_64),
} as const;
const Annotation = {
  bool: tag(2, VARINT),
  uint: tag(3, VARINT),
  double: tag(5, FIXED_64),
  string: tag(6, LENGTH_DELIMITED),
  name: tag(10, LENGTH_DELIMITED),
} as const;
export const EventType = { sliceBegin: 1, sliceEnd: 2, instant: 3, counter: 4 } as const;
const SEQUENCE_ID = 1;

/** The writer fills in one of these again and again. Each type of event reads what applies to it. */
export class TrackEvent {
  type: number = EventType.instant;
  track: number = 0;
  timePs: number = 0;
  counterValue: number = 0;
  /** Its name, and the annotations that never change. */
  label: Piece = pieceOf();
  /** The ids of the arrows that start and end here, or 0. */
  arrowOut: number = 0;
  arrowIn: number = 0;
  /** What the other annotations show. */
  message: TracedMessage | undefined = undefined;
  fields: FieldPieces | undefined = undefined;
}

function textAnnotation(name: string, text: string): Uint8Array {
  return nestedField(Event.annotation, textField(Annotation.name, name), textField(Annotation.string, text));
}

export function labelOf(name: string, sender?: string): Piece {
  return pieceOf(textField(Event.name, name), sender === undefined ? '' : textAnnotation('from', sender));
}

export const annotationFormat: FieldFormat = {
  key: (key, isList) => textField(Annotation.name, isList ? `first of ${key}` : key),
  // The message has its kernel already.
  text: (key, text) => (key === 'kernel' ? '' : textAnnotation(key, text)),
};

const SEQUENCE = wholeField(Packet.sequenceId, SEQUENCE_ID);
const BEFORE_TIME = pieceOf(SEQUENCE, Uint8Array.of(Packet.timestamp));
const ID_KEY = pieceOf(annotationFormat.key('id', false));

function putAnnotation(view: DataView, offset: number, key: Piece, value: number | boolean): number {
  const start = putByte(view, offset, Event.annotation) + LENGTH_BYTES;
  let at = put(view, start, key);
  if (typeof value === 'boolean') at = putByte(view, putByte(view, at, Annotation.bool), Number(value));
  else if (isWhole(value)) at = putVarint(view, putByte(view, at, Annotation.uint), value);
  else at = putDouble(view, putByte(view, at, Annotation.double), value);
  return closeField(view, start, at);
}

function putAnnotations(view: DataView, start: number, { id, fields }: TracedMessage, pieces: FieldPieces): number {
  let at = putAnnotation(view, start, ID_KEY, id);
  let position = 0;
  for (const name in fields) {
    const value = fields[name];
    const field = pieces.at(position++, name);
    if (typeof value === 'string') at = put(view, at, field.texts.of(value));
    else if (typeof value !== 'object') at = value === undefined ? at : putAnnotation(view, at, field.key, value);
    else if (value.length > 0) at = putAnnotation(view, at, field.listKey, value[0]);
  }
  return at;
}

/** Writes Perfetto's track events. It sorts them by time itself, and keeps the order of those of one time. */
export class PerfettoPackets {
  private readonly chunk: Chunk;
  private readonly kernels: TextPieces = new TextPieces((name) => textAnnotation('kernel', name));
  private lastUuid: number = 0;

  constructor(output: TraceSink) {
    this.chunk = new Chunk((bytes) => output.append(bytes));
  }

  /** Returns its uuid. Perfetto shows tracks with one name and one parent as one. */
  addTrack(name: string, parent?: number, kind: 'slices' | 'counter' = 'slices'): number {
    const fields = [wholeField(Track.uuid, ++this.lastUuid), textField(Track.name, name)];
    if (parent !== undefined) fields.push(wholeField(Track.parentUuid, parent));
    if (kind === 'counter') fields.push(nestedField(Track.counter));
    this.chunk.addPiece(pieceOf(nestedField(PACKET, SEQUENCE, nestedField(Packet.trackDescriptor, ...fields))));
    return this.lastUuid;
  }

  add(event: TrackEvent): void {
    this.chunk.add(this.encode, event);
  }

  flush(): void {
    this.chunk.flush();
  }

  private readonly encode = (view: DataView, offset: number, event: TrackEvent): number => {
    const { type } = event;
    const packet = putByte(view, offset, PACKET) + LENGTH_BYTES;
    let at = putVarint(view, put(view, packet, BEFORE_TIME), Math.floor(event.timePs / PS_PER_NS + 0.5));
    const content = putByte(view, at, Packet.trackEvent) + LENGTH_BYTES;
    at = putByte(view, putByte(view, content, Event.type), type);
    at = putVarint(view, putByte(view, at, Event.trackUuid), event.track);
    if (type === EventType.counter) at = putVarint(view, putVarint(view, at, Event.counterValue), event.counterValue);
    else if (type !== EventType.sliceEnd) at = this.putDetails(view, at, event);
    return closeField(view, packet, closeField(view, content, at));
  };

  private putDetails(view: DataView, start: number, { label, arrowOut, arrowIn, message, fields }: TrackEvent): number {
    let at = put(view, start, label);
    if (arrowIn !== 0) at = putFixed64(view, putVarint(view, at, Event.terminatingFlowId), arrowIn);
    if (arrowOut !== 0) at = putFixed64(view, putVarint(view, at, Event.flowId), arrowOut);
    if (message === undefined) return at;
    if (message.kernel !== undefined) at = put(view, at, this.kernels.of(message.kernel));
    return putAnnotations(view, at, message, fields!);
  }
}
