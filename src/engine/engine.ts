import { setImmediate } from 'node:timers/promises';
import { blame } from './blame.ts';
import { Clock } from './clock.ts';
import { EventQueue, type Target } from './event-queue.ts';

/** Why a run returned: nothing was left to do, `stop` was called, or the time limit came. */
export type RunOutcome = 'idle' | 'stopped' | 'time-limit';

const SLICE_MS = 50;
const EVENTS_BETWEEN_CLOCK_READS = 10_000;

/** Simulated time, and everything that is due in it. */
export class Engine {
  /** Whole picoseconds. */
  nowPs: number = 0;
  /** Events that keep a run alive: all but background timers. */
  pending: number = 0;
  /** That of the newest message. */
  lastId: number = 0;
  /** A copy for the clocks, which components hold and which must not lead to the engine. */
  private readonly time: { nowPs: number } = { nowPs: 0 };
  private stopRequested: boolean = false;
  private readonly queue: EventQueue = new EventQueue();
  private readonly clocks: Map<number, Clock> = new Map();

  /** Counts from 1. */
  nextId(): number {
    return ++this.lastId;
  }

  clock(frequencyHz: number): Clock {
    const clock = this.clocks.get(frequencyHz) ?? new Clock(this.time, frequencyHz);
    this.clocks.set(frequencyHz, clock);
    return clock;
  }

  schedule(timePs: number, target: Target, payload: unknown): void {
    if (!(timePs >= this.nowPs && timePs <= Number.MAX_SAFE_INTEGER)) {
      throw new RangeError(`cannot schedule an event at ${timePs} ps: the time is ${this.nowPs} ps`);
    }
    this.queue.push(timePs, target, payload);
  }

  /** Called from an event, makes the run return as soon as that event is over. A later run goes on from there. */
  stop(): void {
    this.stopRequested = true;
  }

  /** Runs in slices, so that signals and progress get a turn. Slicing never changes the order of events. */
  async run(untilPs: number = Infinity): Promise<RunOutcome> {
    for (let sliceEnd = performance.now() + SLICE_MS; ;) {
      const outcome = this.advance(EVENTS_BETWEEN_CLOCK_READS, untilPs);
      if (outcome !== undefined) return outcome;
      if (performance.now() < sliceEnd) continue;
      await setImmediate();
      sliceEnd = performance.now() + SLICE_MS;
    }
  }

  /**
   * Fires at most `maxEvents` events, and returns undefined if that is what ended it. With `untilPs`, it fires those
   * up to and including that time, and moves there even if nothing is left to do.
   */
  advance(maxEvents: number = Infinity, untilPs: number = Infinity): RunOutcome | undefined {
    const { queue, time } = this;
    const endsWhenIdle = untilPs === Infinity;
    let target: Target | undefined;
    let fired = 0;
    try {
      for (let bucket = queue.first; bucket !== undefined && bucket.timePs <= untilPs; bucket = queue.first) {
        const { entries, timePs } = bucket;
        while (bucket.cursor < bucket.length) {
          if (this.stopRequested) return this.stopped();
          if (this.pending === 0 && endsWhenIdle) return 'idle';
          if (fired++ >= maxEvents) return undefined;
          const { cursor } = bucket;
          target = entries[cursor] as Target;
          const payload = entries[cursor + 1];
          entries[cursor + 1] = undefined;
          bucket.cursor = cursor + 2;
          this.nowPs = time.nowPs = timePs;
          target.fire(payload, timePs);
        }
        queue.dropFirst();
      }
    } catch (error) {
      throw blame(error, target?.owner ?? 'the engine', this.nowPs);
    }
    if (this.stopRequested) return this.stopped();
    if (endsWhenIdle) return 'idle';
    this.nowPs = time.nowPs = Math.max(this.nowPs, untilPs);
    return 'time-limit';
  }

  private stopped(): RunOutcome {
    this.stopRequested = false;
    return 'stopped';
  }
}
