import type { Report } from './report.ts';

/** Why fast-forwarding has timed less than was asked for. */
export function fastForwardWarningOf({ fastForward }: Pick<Report, 'fastForward'>): string | undefined {
  if (fastForward?.unmatched.length) return `no launch matches ${fastForward.unmatched.join(', ')}`;
  return fastForward?.timedKernels === 0 ? 'no launch was timed' : undefined;
}

/** Why a run that was to time a part of its work has timed less than was asked for. */
export function timingWarningOf(report: Pick<Report, 'fastForward' | 'measurement'>): string | undefined {
  const endedEarly = report.measurement?.status === 'warming-up';
  return fastForwardWarningOf(report) ?? (endedEarly ? 'the run ended in its warm-up' : undefined);
}
