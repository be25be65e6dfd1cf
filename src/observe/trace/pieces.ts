import { pieceOf, type Piece } from './bytes.ts';
import type { TracedMessage } from './traced-message.ts';

/** A plugin's field may have a new text in every message. */
const MOST_TEXTS = 4096;

type Encoded = string | Uint8Array;

export function cached<Key, Value>(values: Map<Key, Value>, key: Key, create: (key: Key) => Value): Value {
  let value = values.get(key);
  if (value === undefined) values.set(key, (value = create(key)));
  return value;
}

/** Encodes each text once. */
export class TextPieces {
  private readonly pieces: Map<string, Piece> = new Map();
  private lastText: string | undefined = undefined;
  private lastPiece: Piece = pieceOf();

  constructor(private readonly encode: (text: string) => Encoded) {}

  of(text: string): Piece {
    return text === this.lastText ? this.lastPiece : this.lookUp(text);
  }

  private lookUp(text: string): Piece {
    if (this.pieces.size === MOST_TEXTS) this.pieces.clear();
    this.lastText = text;
    return (this.lastPiece = cached(this.pieces, text, () => pieceOf(this.encode(text))));
  }
}

/** How a format writes the key of a field, and a whole field that holds text. */
export interface FieldFormat {
  key(key: string, isList: boolean): Encoded;
  text(key: string, text: string): Encoded;
}

interface Field {
  readonly name: string;
  readonly key: Piece;
  readonly listKey: Piece;
  readonly texts: TextPieces;
}

/** The fields of one type of message. Each position mostly has the same one as last time, which spares a look-up. */
export class FieldPieces {
  private readonly byName: Map<string, Field> = new Map();
  private readonly byPosition: Field[] = [];

  constructor(private readonly format: FieldFormat) {}

  at(position: number, name: string): Field {
    const { byPosition } = this;
    return position < byPosition.length && byPosition[position].name === name
      ? byPosition[position]
      : this.lookUp(position, name);
  }

  private lookUp(position: number, name: string): Field {
    const { format, byName } = this;
    if (byName.size === MOST_TEXTS) byName.clear();
    return (this.byPosition[position] = cached(byName, name, () => ({
      name,
      key: pieceOf(format.key(name, false)),
      listKey: pieceOf(format.key(name, true)),
      texts: new TextPieces((text) => format.text(name, text)),
    })));
  }
}

/** What all messages of one type and role between two ports have in common. */
export interface Route<Shared> {
  readonly type: string;
  readonly role: string;
  readonly shared: Shared;
  readonly fields: FieldPieces;
  readonly next: Route<Shared> | undefined;
}

/** The routes from one port. Most ports have one peer, so the last is kept at hand. */
interface Departures<Shared> {
  readonly byReceiver: Map<string, Route<Shared>>;
  lastReceiver: string;
  last: Route<Shared> | undefined;
}

export class Routes<Shared> {
  private readonly bySender: Map<string, Departures<Shared>> = new Map();
  private readonly fieldsByType: Map<string, FieldPieces> = new Map();

  constructor(
    private readonly format: FieldFormat,
    private readonly share: (message: TracedMessage) => Shared,
  ) {}

  of(message: TracedMessage): Route<Shared> {
    const { from, to, type, role } = message;
    const departures = this.bySender.get(from);
    if (departures === undefined) return this.add(message);
    if (departures.lastReceiver !== to) departures.last = departures.byReceiver.get((departures.lastReceiver = to));
    for (let route = departures.last; route !== undefined; route = route.next) {
      if (route.type === type && route.role === role) return route;
    }
    return this.add(message);
  }

  private add(message: TracedMessage): Route<Shared> {
    const { from, to, type, role } = message;
    const fields = cached(this.fieldsByType, type, () => new FieldPieces(this.format));
    const departures = cached(this.bySender, from, () => ({
      byReceiver: new Map(),
      lastReceiver: to,
      last: undefined,
    }));
    const route = { type, role, shared: this.share(message), fields, next: departures.last };
    departures.byReceiver.set(to, route);
    return (departures.last = route);
  }
}
