import type { Observable } from 'rxjs';
import type { Clock } from './clock.ts';
import type { Engine } from './engine.ts';
import { Feed } from './feed.ts';
import type { Message, Protocol } from './message.ts';
import { LATER, type PromptAnswers } from './prompt-answers.ts';
import { PromptResponder } from './prompt-responder.ts';
import { Crossing } from './regions/crossing.ts';
import type { Region } from './regions/region.ts';
import { regionOf, Timer, type Actor } from './timer.ts';

/** A component, as the owner of ports. */
export interface PortOwner {
  /** Shared by all of its instances, such as `l1v`. */
  readonly name: string;
  /** Which of those instances it is. */
  readonly index: number;
  /** Unique, such as `gpu0.l1v[3]`. */
  readonly path: string;
  /** The clock by which it sends and receives. */
  readonly clock: Clock;
}

/** @internal What a component's ports need of it, and keep to themselves. */
export interface PortHost extends Actor {
  readonly owner: PortOwner;
  /** Creates the component, if that was put off until a message reaches it. */
  readonly awaken?: () => void;
}

/** Lets a connection, and nothing outside this file, read a port's private field. */
let hostOf: (port: Port) => PortHost;

/** A requester sends requests and gets replies, and a responder does the reverse. */
export type PortRole = 'requester' | 'responder';
/** A notice goes either way, and neither gets a reply nor is one. */
export type MessageRole = 'request' | 'reply' | 'notice';

/** One message on its way, as a tap sees it when it is sent. */
export interface Transfer {
  /** What is sent. */
  readonly message: Message;
  /** Whether it is a request, a reply or neither. */
  readonly role: MessageRole;
  /** The sender's port. */
  readonly from: Port;
  /** The receiver's port. */
  readonly to: Port;
  /** When it was sent. */
  readonly sentPs: number;
  /** When the receiver will get it. */
  readonly arrivalPs: number;
}

/** What a config can say about a connection. */
export interface ConnectionOptions {
  /** Added to each message's delay, in both directions. */
  readonly latencyPs?: number;
  /** Replaces the responder's capacity. */
  readonly capacity?: number;
}

/**
 * One port's end of a connection. Flow control is by credit: a message takes one of the receiver's slots from when it
 * is sent until it has been handled. Each connection has slots of its own, so no sender can starve another.
 */
export class Connection<Out extends Message = Message> {
  /** How many more messages the other end can take. */
  freeSlots: number;
  /** At a requester's end, how many of its requests have no reply yet. */
  unanswered: number;
  private far: Connection;
  readonly #engine: Engine;
  readonly #region: Region;
  /** Set where the other end is in another region. */
  #crossing: Crossing | undefined;
  private readonly clock: Clock;
  /** Both ends share a clock, and the connection adds no latency. */
  private readonly isInStep: boolean;
  private readonly leastDelayCycles: number;
  // A run is bound by the host's cache misses, so what a message needs of the port is copied here.
  private readonly isRequester: boolean;
  private readonly noticeTypes: readonly string[] | undefined;
  private deliver: ((message: Message) => void) | undefined;
  private tap: ((transfer: Transfer) => void) | undefined;
  /** Set where the other end answers at once. */
  #prompt: PromptResponder | undefined;
  /** Its position in `port.connections`. */
  readonly index: number;
  /** How many messages this end holds. */
  held: number;
  /** @internal */
  readonly owner: string;
  private readonly port: Port;
  private readonly latencyPs: number;
  private wake: Timer | undefined;

  /** V8 lays fields out as they are assigned, so those that every message needs come first. */
  private constructor(port: Port, peer: Port, latencyPs: number) {
    const host = hostOf(port);
    this.freeSlots = this.unanswered = 0;
    this.far = this;
    this.#engine = host.engine;
    this.#region = regionOf(host);
    this.clock = host.clock;
    this.isInStep = hostOf(peer).clock === this.clock && latencyPs === 0;
    this.leastDelayCycles = port.leastDelayCycles;
    this.isRequester = port.role === 'requester';
    this.noticeTypes = port.protocol.unanswered;
    this.deliver = this.tap = this.#prompt = undefined;
    this.index = (port.connections as Connection[]).push(this) - 1;
    this.held = 0;
    this.owner = host.label ?? host.path;
    this.port = port;
    this.latencyPs = latencyPs;
    this.wake = undefined;
    this.noteSubscribers();
  }

  /** @internal */
  static join(requester: Port, responder: Port, { latencyPs = 0, capacity }: ConnectionOptions = {}): void {
    const near = new Connection(requester, responder, latencyPs);
    const far = new Connection(responder, requester, latencyPs);
    near.far = far;
    far.far = near;
    near.freeSlots = capacity ?? responder.capacity;
    far.freeSlots = requester.capacity;
    if (near.#region === far.#region) return;
    near.#crossing = new Crossing(near.#region, far.#region, far, far.freeSlots, requester.protocol, true);
    far.#crossing = new Crossing(far.#region, near.#region, near, near.freeSlots, requester.protocol, false);
    near.#engine.clusters.crossings.push(near.#crossing, far.#crossing);
  }

  /** The port at the other end. */
  get peer(): Port {
    return this.far.port;
  }

  /** Whether the other end has room for a message. */
  get canSend(): boolean {
    return this.freeSlots > 0;
  }

  /** It arrives after `delayCycles` of the sender's clock, on an edge of the receiver's. Ties keep their order. */
  send(message: Out, delayCycles: number = 1): void {
    const { far } = this;
    if (this.freeSlots <= 0 || message.id !== 0) throw this.refusal(message);
    const arrivalPs = this.arrivalAfter(delayCycles);
    if (this.isRequest(message)) this.unanswered++;
    else if (this.isReply(message)) this.noteReply(message);
    message.id = this.#engine.nextId();
    message.arrivesOn = far;
    if (this.#crossing === undefined) {
      this.#region.schedule(arrivalPs, far, message);
      this.#region.pending++;
    } else this.#crossing.carry(arrivalPs, message);
    this.freeSlots--;
    if (this.tap !== undefined) this.show(message, arrivalPs);
  }

  /**
   * Like `send`, for a requester that can do without the reply itself. If the responder answers at once, this returns
   * the cycle in which the reply is back, and no reply is delivered. Otherwise it returns `LATER`.
   */
  ask(request: Out, delayCycles: number = 1): number {
    const { far } = this;
    // Whether a passive responder has been created yet differs between threads, so that must not change the answer.
    if (far.deliver === undefined && this.isDirect) hostOf(far.port).awaken?.();
    const mayAsk = this.#prompt !== undefined && this.freeSlots > 0 && request.id === 0;
    const replyCycle = mayAsk ? this.#prompt!.ask(request, delayCycles) : LATER;
    if (replyCycle === LATER) {
      this.send(request, delayCycles);
      return LATER;
    }
    if (this.tap !== undefined || far.tap !== undefined) this.showExchange(request, delayCycles, replyCycle);
    return replyCycle;
  }

  /**
   * Like `ask`, but spares making the request, for which the protocol's `brief` stands. After `LATER` nothing has
   * happened, so make the request and `ask`.
   */
  askInBrief(brief: object, delayCycles: number = 1): number {
    return this.#prompt?.takesBriefs === true && this.freeSlots > 0
      ? this.#prompt.askInBrief(brief, delayCycles)
      : LATER;
  }

  /** Keeps the slot of the message that is being handled, until `release`. */
  hold(): void {
    this.held++;
    if (this.#crossing === undefined) this.far.freeSlots--;
    else this.#crossing.freed--;
  }

  /** Gives back one slot that `hold` kept. */
  release(): void {
    if (this.held === 0) throw new Error(`${this.port.path} released a message that it does not hold`);
    this.held--;
    this.freeSlot();
  }

  /** @internal */
  fire(message: unknown): void {
    this.#region.pending--;
    if (this.deliver === undefined) this.awaken(message as Message);
    this.deliver!(message as Message);
    this.freeSlot();
  }

  /** @internal Does this thread's part of `send`, for a message that another thread has sent to this end. */
  adopt(message: Message): void {
    if (this.far.isRequest(message)) this.far.unanswered++;
    else if (this.far.isReply(message)) this.unanswered--;
    message.id = this.#engine.nextId();
    message.arrivesOn = this;
  }

  /** @internal */
  returnSlot(): void {
    if (++this.freeSlots === 1) this.announceSpace();
  }

  /** @internal */
  noteSubscribers(): void {
    const { messageFeed, sentFeed } = this.port;
    this.deliver = messageFeed?.observed ? messageFeed.emit : undefined;
    this.tap = sentFeed?.observed ? sentFeed.emit : undefined;
    this.noteTaps();
  }

  /** @internal Called at the responder's end. */
  offer(answers: PromptAnswers): void {
    if (this.isDirect) this.far.#prompt = new PromptResponder(answers, this.#engine, this.clock, this.owner);
    this.noteTaps();
  }

  /** Only then do cycles mean the same at both ends. */
  private get isDirect(): boolean {
    return this.isInStep && this.leastDelayCycles + this.far.leastDelayCycles === 0;
  }

  private noteTaps(): void {
    (this.#prompt ?? this.far.#prompt)?.noteTaps(this.tap !== undefined || this.far.tap !== undefined);
  }

  private awaken({ type }: Message): void {
    hostOf(this.port).awaken?.();
    if (this.deliver === undefined) {
      throw new Error(`a ${type} reached ${this.port.path}, but nothing subscribes to its messages`);
    }
  }

  private announceSpace(): void {
    const space = this.port.spaceFeed;
    if (!space?.observed) return;
    this.wake ??= new Timer(hostOf(this.port), () => {
      if (this.freeSlots > 0) space.emit(this);
    });
    this.wake.after(0);
  }

  private show(message: Message, arrivalPs: number): void {
    const role = this.isRequest(message) ? 'request' : this.isReply(message) ? 'reply' : 'notice';
    this.tap?.({ message, role, from: this.port, to: this.far.port, sentPs: this.#engine.nowPs, arrivalPs });
  }

  /** Taps see a request that was answered at once, and its reply, just as if both had travelled. */
  private showExchange(request: Message, delayCycles: number, replyCycle: number): void {
    const engine = this.#engine;
    const { clock, far, port } = this;
    const arrivalPs = clock.timeOf(clock.cycle + Math.ceil(delayCycles));
    this.show(request, arrivalPs);
    if (far.tap === undefined) return;
    const message = this.#prompt!.answers.replyTo(request);
    const backPs = clock.timeOf(replyCycle);
    const fire = (): void => {
      message.id = engine.nextId();
      far.tap?.({ message, role: 'reply', from: far.port, to: port, sentPs: arrivalPs, arrivalPs: backPs });
    };
    // It is not counted as pending, so it cannot prolong the run.
    this.#region.schedule(arrivalPs, { owner: far.owner, fire }, undefined);
  }

  private arrivalAfter(delayCycles: number): number {
    const { clock, leastDelayCycles } = this;
    // A negative delay stays, and is refused.
    const cycles = delayCycles >= 0 && delayCycles < leastDelayCycles ? leastDelayCycles : Math.ceil(delayCycles);
    const timePs = clock.timeOf(clock.cycle + cycles);
    if (this.isInStep) return timePs;
    const farClock = this.far.clock;
    return farClock.timeOf(farClock.cycleAt(timePs + this.latencyPs));
  }

  private freeSlot(): void {
    const crossing = this.#crossing;
    if (crossing === undefined) this.far.returnSlot();
    else if (crossing.free()) crossing.refund(this.arrivalAfter(0));
  }

  private isRequest(message: Message): boolean {
    return this.isRequester && (this.noticeTypes === undefined || !this.noticeTypes.includes(message.type));
  }

  private isReply(message: Message): boolean {
    return !this.isRequester && message.causeId !== 0;
  }

  /** A second reply would otherwise surface later, as a fault of whoever gets it. */
  private noteReply(reply: Message & { readonly request?: Message }): void {
    const { request } = reply;
    if (request !== undefined) {
      if (request.isAnswered) throw new Error(`${this.port.path} replied twice to ${request.type} ${request.id}`);
      request.isAnswered = true;
    }
    this.far.unanswered--;
  }

  private refusal(message: Message): Error {
    return new Error(
      message.id === 0
        ? `${this.port.path} sent a ${message.type} to ${this.peer.path}, which is full. Test canSend, or use an Outbox`
        : `${this.port.path} sent a ${message.type} that was sent before. Send a new message, with this one as its cause`,
    );
  }
}

/** Where a component sends `Out` and receives `In`. */
export class Port<Out extends Message = Message, In extends Message = Message> {
  /** The component that it belongs to. */
  readonly owner: PortOwner;
  /** As the component declares it, such as `lower`. */
  readonly name: string;
  /** Such as `gpu0.l1v[3].lower`. */
  readonly path: string;
  /** The messages that it carries. */
  readonly protocol: Protocol;
  /** Whether it sends the requests or the replies. */
  readonly role: PortRole;
  /** The slots that each connection has for messages to this port. */
  readonly capacity: number;
  /** The least time that anything it sends takes to arrive. */
  readonly leastDelayCycles: number;
  /** In the order of the config, and complete before the component is created. */
  readonly connections: readonly Connection<Out>[] = [];
  /** @internal Each is made on first use, since most ports of a large system stay idle. */
  messageFeed: Feed<Message> | undefined = undefined;
  /** @internal */
  spaceFeed: Feed<Connection> | undefined = undefined;
  /** @internal */
  sentFeed: Feed<Transfer> | undefined = undefined;
  readonly #host: PortHost;

  static {
    hostOf = (port: Port): PortHost => port.#host;
  }

  /** @internal */
  constructor(
    host: PortHost,
    name: string,
    protocol: Protocol,
    role: PortRole,
    capacity: number,
    leastDelayCycles: number = 0,
  ) {
    this.#host = host;
    this.owner = host.owner;
    this.name = name;
    this.path = `${host.path}.${name}`;
    this.protocol = protocol;
    this.role = role;
    this.capacity = capacity;
    this.leastDelayCycles = leastDelayCycles;
  }

  /** What arrives, over any connection. */
  get messages(): Observable<In> {
    return (this.messageFeed ??= new Feed(() => this.noteSubscribers())) as Observable<Message> as Observable<In>;
  }

  /** Emits a connection that was full and has room again. */
  get space(): Observable<Connection<Out>> {
    return (this.spaceFeed ??= new Feed());
  }

  /** A tap on everything that the port sends. */
  get sent(): Observable<Transfer> {
    return (this.sentFeed ??= new Feed(() => {
      this.#host.engine.tie('messages are traced');
      this.noteSubscribers();
    }));
  }

  /** False only for an optional port. */
  get isConnected(): boolean {
    return this.connections.length > 0;
  }

  /** The port's only connection. */
  get connection(): Connection<Out> {
    if (this.connections.length !== 1) {
      throw new Error(`${this.path} has ${this.connections.length} connections: choose one of its \`connections\``);
    }
    return this.connections[0];
  }

  /** Whether the only connection has room for a message. */
  get canSend(): boolean {
    return this.connection.freeSlots > 0;
  }

  /** Sends over the only connection, which must have room. */
  send(message: Out, delayCycles: number = 1): void {
    this.connection.send(message, delayCycles);
  }

  /** The connection on which a message arrived. */
  connectionOf(message: In): Connection<Out> {
    return message.arrivesOn as Connection<Out>;
  }

  /** Sends over the connection on which `request` arrived. */
  reply(request: In, reply: Out, delayCycles: number = 1): void {
    this.connectionOf(request).send(reply, delayCycles);
  }

  /**
   * Lets requesters that `ask` have their answers without an event, which is several times as fast. The responder then
   * sees those requests a little before they arrive, and not always in their order of arrival.
   */
  answerAtOnce(answers: PromptAnswers<In, Out>): void {
    if (this.role !== 'responder') throw new Error(`${this.path} is a requester, and has no requests to answer`);
    for (const connection of this.connections) connection.offer(answers);
  }

  /** Call it while handling a message, to keep its slot taken until `release`. This is how back-pressure starts. */
  hold(message: In): void {
    this.connectionOf(message).hold();
  }

  /** Gives back the slot that `hold` kept for a message. */
  release(message: In): void {
    this.connectionOf(message).release();
  }

  private noteSubscribers(): void {
    for (const connection of this.connections) connection.noteSubscribers();
  }
}
