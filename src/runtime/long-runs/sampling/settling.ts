// A launch starts with cold caches and with its waves in step. What that costs is timed, and would have been over in
// the work that is skipped. The first windows may still show it, which only later ones can tell.
import type { InstructionMix } from '../../../execution/sampling/instruction-mix.ts';
import { disagreementOf, type Window } from './steady-window.ts';

/** A launch has settled once two windows in a row agree this well. */
const MOST_DISAGREEMENT = 0.06;
/** If none have by then, its cost really changes as it goes. */
const MOST_SKIPS = 4;
/** A later window can replace one whose code and number of waves are within these of its own. */
const ALIKE = { surprise: 0.1, waveRatio: 1.3 };

/** A skip, and the windows by which it is charged. Both are the same where none has followed it. */
export interface Flanked {
  readonly before: Window;
  readonly after: Window;
  /** What its scouts saw, up to a change of behaviour. */
  readonly scouted: InstructionMix;
}

const isCalm = ({ before, after }: Flanked): boolean =>
  after !== before && disagreementOf(before, after) <= MOST_DISAGREEMENT;

export function haveSettled(firstSkips: readonly Flanked[]): boolean {
  return firstSkips.length >= MOST_SKIPS || firstSkips.some(isCalm);
}

/** Replaces the windows before the first two that agree with later ones. If none agree, only the very first goes. */
export function withoutStartUp<Skip extends Flanked>(firstSkips: readonly Skip[]): Skip[] {
  const calm = firstSkips.findIndex(isCalm);
  const standIns = new Map<Window, Window>();
  const standInOf = (window: Window): Window => standIns.get(window) ?? window;
  for (const { before, after, scouted } of firstSkips.slice(0, calm < 0 ? 1 : calm).toReversed()) {
    const later = standInOf(after);
    const isAlike =
      scouted.surpriseAfter(later.mix) - scouted.surpriseAfter(before.mix) <= ALIKE.surprise &&
      Math.abs(Math.log(later.liveWaves / before.liveWaves)) <= Math.log(ALIKE.waveRatio);
    if (isAlike) standIns.set(before, later);
  }
  return firstSkips.map((skip) => ({ ...skip, before: standInOf(skip.before), after: standInOf(skip.after) }));
}
