import type { Message, Protocol } from '../message.ts';
import type { Target } from './event-queue.ts';
import type { Region } from './region.ts';

/** Slots return across regions in this many batches, since each return is an event there. */
const REFUND_BATCHES = 16;

/** The end of a connection at which a crossing arrives. */
interface FarEnd extends Target {
  returnSlot(): void;
  adopt(message: Message): void;
}

/** Takes what crosses to another thread. Without a message, that is a batch of slots. */
export interface Courier {
  post(lane: number, arrivalPs: number, message: Message | undefined): void;
}

/** One direction of a connection between two regions. It carries messages, and the slots of those that came back. */
export class Crossing implements Target {
  readonly owner: string;
  /** Slots that this end has freed and not yet returned, less those that it holds. */
  freed: number = 0;
  private readonly batch: number;
  private courier: Courier | undefined = undefined;
  private lane: number = 0;

  /** `capacity` is the slots that `far` has for what it sends to this end. */
  constructor(
    readonly from: Region,
    readonly to: Region,
    private readonly far: FarEnd,
    capacity: number,
    readonly protocol: Protocol,
    readonly carriesRequests: boolean,
  ) {
    this.owner = far.owner;
    this.batch = Math.max(1, Math.floor(capacity / REFUND_BATCHES));
  }

  /** For when the far region runs on another thread. */
  reroute(courier: Courier, lane: number): void {
    this.courier = courier;
    this.lane = lane;
  }

  carry(arrivalPs: number, message: Message | undefined): void {
    const { courier, to } = this;
    this.from.check(arrivalPs);
    if (courier === undefined) return this.land(arrivalPs, message);
    courier.post(this.lane, arrivalPs, message);
    to.expect(arrivalPs);
  }

  /** On the far region's thread, for what a courier has brought. */
  arrive(arrivalPs: number, message: Message | undefined): void {
    if (message !== undefined) this.far.adopt(message);
    this.land(arrivalPs, message);
  }

  /** Returns whether a batch is complete, and must be refunded. */
  free(): boolean {
    return ++this.freed === this.batch;
  }

  refund(arrivalPs: number): void {
    this.freed = 0;
    this.carry(arrivalPs, undefined);
  }

  fire(): void {
    this.to.pending--;
    for (let slot = 0; slot < this.batch; slot++) this.far.returnSlot();
  }

  private land(arrivalPs: number, message: Message | undefined): void {
    this.to.receive(arrivalPs, message === undefined ? this : this.far, message, this.from.rank);
  }
}
