import type { Report } from './report.ts';

/** Why a run that was to time a part of its work has timed less than was asked for. */
export function timingWarningOf({ fastForward, measurement }: Report): string | undefined {
  if (fastForward?.unmatched.length) return `no launch matches ${fastForward.unmatched.join(', ')}`;
  if (fastForward?.timedKernels === 0) return 'no launch was timed';
  return measurement?.status === 'warming-up' ? 'the run ended in its warm-up' : undefined;
}
