import { MeasurementComplete } from '../runtime/long-runs/measurement-window.ts';
import type { CheckResult } from '../workload/run-workload.ts';
import { ExitCode, reportFailure } from './process/exit-code.ts';

/** How one job ended. */
export type Outcome = PromiseSettledResult<CheckResult>;

export function checkStatusOf(outcome: Outcome): CheckResult['status'] {
  return outcome.status === 'fulfilled' ? outcome.value.status : 'skipped';
}

export function describeOutcome(outcome: Outcome): string {
  if (outcome.status === 'rejected') {
    return outcome.reason instanceof MeasurementComplete ? 'skipped, since the measurement ended first' : 'not reached';
  }
  const { status, mismatches } = outcome.value;
  if (status === 'failed') return `FAILED: ${mismatches.join('; ')}`;
  return status === 'none' ? 'none, since no buffer has "expect"' : status;
}

/** Prints each failure once. The gravest decides the exit code. */
export function reportOutcomes(outcomes: readonly Outcome[]): ExitCode {
  const errors = new Set(
    outcomes.flatMap((outcome) =>
      outcome.status === 'rejected' ? [outcome.reason] : (outcome.value.outputErrors ?? []),
    ),
  );
  const codes = [...errors].filter((error) => !(error instanceof MeasurementComplete)).map(reportFailure);
  const isWrong = outcomes.some((outcome) => checkStatusOf(outcome) === 'failed');
  return Math.max(isWrong ? ExitCode.wrongResult : ExitCode.success, ...codes) as ExitCode;
}
