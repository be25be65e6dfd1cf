import { DistantEvents } from './distant-events.ts';

/** What the queue wakes: a timer, a pipeline or the receiving end of a connection. */
export interface Target {
  /** The component to blame for an exception. */
  readonly owner: string;
  fire(payload: unknown, timePs: number): void;
}

const RANK_BITS = 20;
/** A region's own events go after those that arrive from others in the same instant. */
export const OWN_RANK = 2 ** RANK_BITS - 1;

/** A slot is about a cycle, so most hold a single instant. */
const SLOT_BITS = 9;
const SLOT_PS = 2 ** SLOT_BITS;

/** It is made just after its payload, so the two share the host's cache lines. */
export interface QueuedEvent {
  /** Its time within its slot, and then its rank. */
  readonly key: number;
  readonly target: Target;
  readonly payload: unknown;
  next: QueuedEvent | undefined;
}

/**
 * A timing wheel. Events go by time, then by rank, and then first in, first out. Each slot is a ring of events in that
 * order, which the wheel enters at the last.
 */
export class EventQueue {
  /** A whole number of picoseconds, or Infinity. */
  firstPs: number = Infinity;
  /** The start of the slot of the last event that was taken. The wheel makes one turn from there. */
  private basePs: number = 0;
  private readonly wheel: (QueuedEvent | undefined)[];
  /** A bit for each slot that has events. */
  private readonly occupied: Int32Array;
  private occupiedSlots: number = 0;
  private readonly slotMask: number;
  private readonly turnPs: number;
  private hasDistant: boolean = false;
  private readonly distant: DistantEvents<Target> = new DistantEvents();

  /** `slots` is a power of two, and at least 32. */
  constructor(slots: number) {
    this.wheel = new Array<undefined>(slots).fill(undefined);
    this.occupied = new Int32Array(slots / 32);
    this.slotMask = slots - 1;
    this.turnPs = slots * SLOT_PS;
  }

  /** No event may be earlier than the last one that was taken. */
  push(timePs: number, rank: number, target: Target, payload: unknown): void {
    if (timePs < this.firstPs) this.firstPs = timePs;
    if (timePs - this.basePs < this.turnPs) this.place(timePs | 0, rank, target, payload);
    else this.putOff(timePs, rank, target, payload);
  }

  /** Takes the first event out. */
  take(): QueuedEvent {
    const { wheel, firstPs } = this;
    const bits = firstPs | 0;
    const basePs = (this.basePs = firstPs - (bits & (SLOT_PS - 1)));
    if (this.hasDistant && this.distant.firstPs - basePs < this.turnPs) this.bringCloser();
    const slot = (bits >> SLOT_BITS) & this.slotMask;
    const last = wheel[slot]!;
    const event = last.next!;
    if (event === last) this.vacate(slot);
    else this.firstPs = basePs + ((last.next = event.next!).key >> RANK_BITS);
    return event;
  }

  /** `bits` is the low half of the time. */
  private place(bits: number, rank: number, target: Target, payload: unknown): void {
    const { wheel } = this;
    const slot = (bits >> SLOT_BITS) & this.slotMask;
    const key = ((bits & (SLOT_PS - 1)) << RANK_BITS) | rank;
    const event: QueuedEvent = { key, target, payload, next: undefined };
    const last = wheel[slot];
    if (last === undefined) {
      this.occupied[slot >> 5] |= 1 << slot;
      this.occupiedSlots++;
      wheel[slot] = event.next = event;
      return;
    }
    let previous = last;
    if (key >= last.key) wheel[slot] = event;
    else while (previous.next!.key <= key) previous = previous.next!;
    event.next = previous.next;
    previous.next = event;
  }

  /** Empties a slot, and finds the next event. */
  private vacate(from: number): void {
    const { wheel, occupied, slotMask } = this;
    let word = from >> 5;
    let bits = (occupied[word] &= ~(1 << from)) & (-1 << from);
    wheel[from] = undefined;
    if (--this.occupiedSlots === 0) {
      this.firstPs = this.distant.firstPs;
      return;
    }
    while (bits === 0) bits = occupied[(word = (word + 1) & (slotMask >> 5))];
    const slot = (word << 5) | (31 - Math.clz32(bits & Math.imul(bits, -1)));
    this.firstPs = this.basePs + ((((slot - from) & slotMask) << SLOT_BITS) | (wheel[slot]!.next!.key >> RANK_BITS));
  }

  private putOff(timePs: number, rank: number, target: Target, payload: unknown): void {
    this.distant.push(timePs, rank, target, payload);
    this.hasDistant = true;
  }

  private bringCloser(): void {
    const { distant } = this;
    while (distant.firstPs - this.basePs < this.turnPs) {
      const { timePs, rank, target, payload } = distant.shift();
      this.place(timePs | 0, rank, target, payload);
    }
    this.hasDistant = distant.firstPs !== Infinity;
  }
}
