import type { System } from '../../assembly/system/system.ts';

/** Far more than the prefetches and migrations that a program leaves behind need. */
const EVENTS_PER_WAIT = 2 ** 19;

/**
 * For the end of a run: lets the requests that nobody waited for finish, and tells whether some never will. A plugin
 * that keeps sending of its own accord gets the benefit of the doubt.
 */
export function hasLostRequests(system: System): boolean {
  const { engine } = system;
  if (!system.hasUnanswered) return false;
  engine.advance(EVENTS_PER_WAIT);
  const { lastId } = engine;
  engine.advance(EVENTS_PER_WAIT);
  return system.hasUnanswered && (engine.pending === 0 || engine.lastId === lastId);
}
