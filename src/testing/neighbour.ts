import type { Message, Protocol } from '../engine/message.ts';
import { Outbox } from '../engine/outbox.ts';
import type { Port } from '../engine/port.ts';
import { usualReply, type Replies } from './known-protocols.ts';

const DEFAULT_LATENCY_CYCLES = 20;

/** How the stand-in at one of a component's ports behaves. */
export interface NeighbourOptions {
  /** What it is connected to: a port of the mounted component, or `component.port` of another. */
  readonly port?: string;
  /** How many there are. Each is connected to the port. */
  readonly count?: number;
  /** From a request's arrival to its reply's. The default is 20. */
  readonly latencyCycles?: number | ((request: never) => number);
  /** What it answers. By default, the usual reply of a built-in protocol. Return undefined to stay silent. */
  readonly reply?: (request: never) => Replies;
  /** How many requests can be on their way to it or held. The default is 64. */
  readonly capacity?: number;
  /** A component whose parameters it shows to the others, such as `compute-unit` beside a dispatcher. */
  readonly standsFor?: string;
  /** Values for those parameters, as in a config. */
  readonly parameters?: Readonly<Record<string, unknown>>;
}

/** A scripted component at the other end of a port. */
export class Neighbour {
  /** Every message that has reached it, in order. */
  readonly received: Message[] = [];
  readonly #port: Port;
  readonly #outbox: Outbox<Message>;
  readonly #options: NeighbourOptions;
  /** Undefined unless it is stalled. */
  #held: Message[] | undefined;

  /** @internal */
  constructor(port: Port, options: NeighbourOptions) {
    this.#port = port;
    this.#outbox = new Outbox(port);
    this.#options = options;
    port.messages.subscribe((message) => {
      this.received.push(message);
      if (!this.#held) return this.#answer(message);
      port.hold(message);
      this.#held.push(message);
    });
  }

  /** @internal The protocol of the requests that it sends, if it is a requester. */
  get requestProtocol(): Protocol | undefined {
    return this.#port.role === 'requester' ? this.#port.protocol : undefined;
  }

  /** Waits for room if it must. `instance` chooses among several instances of the mounted component. */
  send(message: Message, delayCycles: number = 1, instance: number = 0): void {
    this.#outbox.send(message, delayCycles, this.#port.connections[instance]);
  }

  reply(request: Message, reply: Message, delayCycles: number = 1): void {
    this.#outbox.reply(request, reply, delayCycles);
  }

  /** Until `resume`, it holds what arrives and answers nothing, so that its port fills up. */
  stall(): void {
    this.#held ??= [];
  }

  resume(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const message of held) {
      this.#port.release(message);
      this.#answer(message);
    }
  }

  #answer(request: Message): void {
    if (this.#port.role !== 'responder') return;
    const { reply = usualReply, latencyCycles = DEFAULT_LATENCY_CYCLES } = this.#options;
    const delayCycles = typeof latencyCycles === 'number' ? latencyCycles : latencyCycles(request as never);
    for (const message of [reply(request as never) ?? []].flat()) this.reply(request, message, delayCycles);
  }
}
