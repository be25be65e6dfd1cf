import type { HostProcess } from '../api.ts';

/** A call that only asks whether something has happened yet lasts at least this share of the wait so far. */
const POLL_BACK_OFF = 1 / 256;
/** Unbounded, a few thousand readings of a clock would take hours. */
const LONGEST_POLL_NS = 100_000;

/** Call it before each call of a real program. */
export type PollPacer = (isPoll: boolean) => void;

/** Without one, a loop that polls for a second would take twenty million calls. */
export function createPollPacer(host: HostProcess): PollPacer {
  let pollingSinceNs: number | undefined;
  return (isPoll) => {
    pollingSinceNs = isPoll ? (pollingSinceNs ?? host.nowNs) : undefined;
    if (pollingSinceNs === undefined) return;
    host.spend(Math.min((host.nowNs - pollingSinceNs) * POLL_BACK_OFF, LONGEST_POLL_NS));
  };
}
