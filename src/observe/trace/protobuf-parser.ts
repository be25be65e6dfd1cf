import protobuf from 'protobufjs';
import { readFileSync } from 'node:fs';
import { packagePath } from '../../base/package-root.ts';
import type { FieldValue } from '../../engine/message.ts';
import { TraceTag } from './protobuf-writer.ts';
import {
  checkVersion,
  isTracedMessage,
  MESSAGE_ROLES,
  type TracedMessage,
  type TraceParser,
} from './traced-message.ts';

interface StoredField {
  readonly key: number;
  readonly value?: 'whole' | 'number' | 'text' | 'flag' | 'numbers';
  readonly whole: protobuf.Long;
  readonly number: number;
  readonly text: string;
  readonly flag: boolean;
  readonly numbers: { readonly values: number[] };
}

type StoredMessage = Record<'id' | 'causeId' | 'sentPs' | 'transitPs', protobuf.Long> &
  Record<'from' | 'to' | 'type' | 'role' | 'kernel', number> & { readonly fields: readonly StoredField[] };

function numberOf({ high, low }: protobuf.Long): number {
  return (high >>> 0) * 2 ** 32 + (low >>> 0);
}

function valueOf(field: StoredField): FieldValue | undefined {
  if (field.value === 'whole') return numberOf(field.whole);
  return field.value === 'numbers' ? field.numbers.values : field.value && field[field.value];
}

export class ProtobufTraceParser implements TraceParser {
  formatVersion: number | undefined;
  isComplete: boolean = false;
  private readonly names: string[] = [];
  private readonly messageType: protobuf.Type = protobuf
    .parse(readFileSync(packagePath('proto', 'trace.proto'), 'utf8'))
    .root.lookupType('gcnsim.trace.Message');

  parse(bytes: Buffer, _atEnd: boolean, messages: TracedMessage[]): number {
    const reader = protobuf.Reader.create(bytes);
    let used = 0;
    for (; used < bytes.length; used = reader.pos) {
      if (this.formatVersion === undefined && bytes[used] !== TraceTag.formatVersion) checkVersion(undefined);
      let entry: [tag: number, value: number | Uint8Array];
      try {
        const tag = reader.uint32();
        entry = [tag, (tag & 7) === 0 ? reader.uint32() : reader.bytes()];
      } catch {
        // The entry goes on in the next piece.
        break;
      }
      this.take(...entry, messages);
    }
    return used;
  }

  private take(tag: number, value: number | Uint8Array, messages: TracedMessage[]): void {
    if (tag === TraceTag.formatVersion) this.formatVersion = checkVersion(value);
    else if (tag === TraceTag.name) this.names.push((value as Buffer).toString());
    else if (tag === TraceTag.message) messages.push(this.decode(value as Uint8Array));
    else if (tag === TraceTag.complete) this.isComplete = true;
    else throw new Error('it is damaged');
  }

  private decode(bytes: Uint8Array): TracedMessage {
    const { names } = this;
    const stored = this.messageType.decode(bytes) as unknown as StoredMessage;
    const sentPs = numberOf(stored.sentPs);
    const message = {
      id: numberOf(stored.id),
      causeId: numberOf(stored.causeId),
      type: names[stored.type],
      role: MESSAGE_ROLES[stored.role],
      from: names[stored.from],
      to: names[stored.to],
      sentPs,
      arrivalPs: sentPs + numberOf(stored.transitPs),
      kernel: names[stored.kernel] || undefined,
      fields: Object.fromEntries(stored.fields.map((field) => [names[field.key], valueOf(field)])),
    };
    if (isTracedMessage(message)) return message;
    throw new Error('it is damaged');
  }
}
