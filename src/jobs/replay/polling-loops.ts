import { isDeepStrictEqual } from 'node:util';
import { isIdle, isQuery, type CallStep, type Step } from './steps.ts';

/** A turn of a loop is a few calls. Longer ones are not kept. */
const LONGEST_TURN_STEPS = 1024;
/** A program may ask once more after its loop, as when it checks the status or reads the time of an event. */
const MOST_QUERIES_AFTER_LOOP = 1;

/**
 * A program that polls asks more or less often when it is alone. This follows a replay's queries, and finds how the
 * recorded loop would have gone with other answers. It gives up where the steps are not those of a plain loop.
 */
export class PollingLoops {
  /** The streams and events that have been seen done, since the last step that was not idle. */
  private readonly done: Set<number> = new Set();
  /** The last query, if it failed, with the number of failures in a row and the steps between the last two. */
  private loop: { readonly id: number; readonly failures: number; readonly turn: readonly Step[] } | undefined;
  private sinceQuery: Step[] = [];
  private shortened: { readonly id: number; queries: number } | undefined;

  /** Call it after each step. False if a loop that was cut short proves to go on after its work is done. */
  follow(step: Step, answer: unknown): boolean {
    if (!isIdle(step)) {
      this.done.clear();
      this.loop = this.shortened = undefined;
    } else if (isQuery(step)) {
      const { id } = step.target;
      if (answer) this.done.add(id);
      if (answer && this.loop && this.loop.id !== id) this.noteInTurn(step);
      else {
        const failures = this.loop?.id === id ? this.loop.failures + 1 : 1;
        this.loop = answer ? undefined : { id, failures, turn: this.sinceQuery };
        this.sinceQuery = [];
      }
      if (!answer) this.shortened = undefined;
      if (this.shortened?.id === id) return this.shortened.queries++ <= MOST_QUERIES_AFTER_LOOP;
    } else if (this.loop) this.noteInTurn(step);
    return true;
  }

  /** The work is done sooner than it was. Drops the turns that are left, up to the query that succeeded. */
  shorten(id: number, steps: Iterator<Step>): boolean {
    let isLoop = this.loop?.id === id;
    for (let next = steps.next(); !next.done && isIdle(next.value); next = steps.next()) {
      if (!isQuery(next.value)) continue;
      const { target, answer } = next.value as CallStep & { target: { id: number } };
      if (target.id === id && answer) {
        this.shortened = { id, queries: 0 };
        return isLoop;
      }
      if (target.id === id) isLoop = true;
      else if (answer && !this.done.has(target.id)) return false;
    }
    return false;
  }

  /** The work is done later than it was. Returns the steps to take before asking again, if all turns were alike. */
  turnOf(id: number): readonly Step[] | undefined {
    const { loop, sinceQuery } = this;
    if (loop?.id !== id || sinceQuery.length >= LONGEST_TURN_STEPS) return undefined;
    return loop.failures === 1 || isDeepStrictEqual(loop.turn, sinceQuery) ? [...sinceQuery] : undefined;
  }

  private noteInTurn(step: Step): void {
    if (this.sinceQuery.length < LONGEST_TURN_STEPS) this.sinceQuery.push(step);
  }
}
