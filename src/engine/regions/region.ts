import { blame } from '../blame.ts';
import { EventQueue, OWN_RANK, type Target } from './event-queue.ts';

const LAST_PS = 2 ** 53 - 1;

/** What a region needs of the engine. */
export interface RegionHost {
  readonly nowPs: number;
  /** How many more events may fire. The run returns once this is not positive. */
  budget: number;
  moveTo(timePs: number): void;
  /** The region has an event that may be before any that it had. */
  noteEarlier(region: Region, timePs: number): void;
  /** Whether an event that keeps no run alive is to fire, in a region that has no other kind. */
  goesOnAt(timePs: number): boolean;
}

/** Components that share a queue of events, and so always see the same time. */
export class Region extends EventQueue {
  /** Its events that keep a run alive: all but background timers. */
  pending: number = 0;
  /** When its first event is due. */
  nextPs: number = Infinity;
  /** It runs the events before this time. An event may lower it. */
  limitPs: number = 0;

  /** The hub has rank 0. Among the events of an instant, those of lower ranks go first. */
  constructor(
    private readonly host: RegionHost,
    readonly rank: number,
    wheelSlots: number,
  ) {
    super(wheelSlots);
  }

  schedule(timePs: number, target: Target, payload: unknown): void {
    this.check(timePs);
    this.push(timePs, OWN_RANK, target, payload);
    if (timePs < this.nextPs) this.host.noteEarlier(this, (this.nextPs = timePs));
  }

  /** An event from the region of that rank. */
  receive(timePs: number, target: Target, payload: unknown, rank: number): void {
    this.push(timePs, rank, target, payload);
    this.pending++;
    if (timePs < this.nextPs) this.host.noteEarlier(this, (this.nextPs = timePs));
  }

  /** An event is on its way to the thread on which the region runs. */
  expect(timePs: number): void {
    this.host.noteEarlier(this, timePs);
  }

  /** Throws unless an event can be due at that time. */
  check(timePs: number): void {
    if (!(timePs >= this.host.nowPs && timePs <= LAST_PS)) this.refuse(timePs);
  }

  /** Fires the events before `limitPs`. If it `minds` the budget, it returns early once that is spent. */
  run(limitPs: number, minds: boolean): void {
    const { host } = this;
    let target: Target | undefined;
    this.limitPs = limitPs;
    try {
      while (this.firstPs < this.limitPs) {
        this.nextPs = this.firstPs;
        if ((host.budget <= 0 && minds) || (this.pending === 0 && !host.goesOnAt(this.nextPs))) return;
        host.budget--;
        const timePs = this.firstPs;
        const event = this.take();
        ({ target } = event);
        host.moveTo(timePs);
        target.fire(event.payload, timePs);
      }
    } catch (error) {
      throw blame(error, target?.owner ?? 'the engine', host.nowPs);
    }
    this.nextPs = this.firstPs;
  }

  private refuse(timePs: number): never {
    throw new RangeError(`cannot schedule an event at ${timePs} ps: the time is ${this.host.nowPs} ps`);
  }
}
