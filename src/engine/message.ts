/** One value that a trace shows. */
export type FieldValue = number | string | boolean | readonly number[];
/** What a trace shows of a message. */
export type MessageFields = Readonly<Record<string, FieldValue | undefined>>;

/** Anything that travels between ports. A message is sent once: to pass one on, make another that it causes. */
export abstract class Message {
  // Declared and then assigned, since field initialisers that all subclasses share are several times slower.
  /** Unique in the simulation. It is 0 until the message is sent. */
  declare id: number;
  /** The id of the message that led to this one, or 0. A reply's cause is its request. */
  declare readonly causeId: number;
  /** @internal The receiver's end of the connection. */
  declare arrivesOn: unknown;
  /** @internal Of a request. */
  declare isAnswered: boolean;

  /** `cause` is the message that leads to this one. */
  constructor(cause?: Message) {
    this.id = 0;
    this.causeId = cause === undefined ? 0 : cause.id;
    this.arrivesOn = undefined;
    this.isAnswered = false;
  }

  /** Its name in traces, such as `Read`. */
  abstract get type(): string;

  /** Called only while tracing. */
  describe(): MessageFields {
    return {};
  }
}

/** The messages that two ports may exchange: requests one way, replies the other. */
export interface Protocol<Request extends Message = Message, Reply extends Message = Message> {
  /** Two ports can be connected if their protocols have the same name. */
  readonly name: string;
  /** One sentence, for `gcnsim components`. */
  readonly description: string;
  /** The types of request that get no reply. */
  readonly unanswered?: readonly string[];
  /** Never set: it carries the types. */
  readonly messages?: { readonly request: Request; readonly reply: Reply };
}

/** Declares a protocol, for `requester` and `responder`. */
export function defineProtocol<Request extends Message, Reply extends Message>(
  protocol: Omit<Protocol, 'messages'>,
): Protocol<Request, Reply> {
  return protocol;
}
