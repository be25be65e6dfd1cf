import { InputError } from '../../base/errors.ts';
import type { InstructionProfile } from '../../observe/report/instruction-profile.ts';
import type { StatisticsSeries } from '../../observe/report/statistics-series.ts';
import type { SimulationOptions } from '../api.ts';
import { checkOptions } from '../checks.ts';

/** What watches the timing components. Each is loaded only if it is asked for. */
export interface TimingObservers {
  readonly instructionProfile: InstructionProfile | undefined;
  readonly series: StatisticsSeries | undefined;
}

export async function openTimingObservers({
  mode,
  profile,
  statsSeries,
  onOutputError,
}: SimulationOptions): Promise<TimingObservers> {
  if (statsSeries !== undefined) {
    checkOptions('statsSeries', statsSeries, ['file', 'everyNs']);
    if (mode === 'functional')
      throw new InputError('Functional mode has no statistics for a time series. Use timing mode.');
  }
  return {
    instructionProfile: profile
      ? new (await import('../../observe/report/instruction-profile.ts')).InstructionProfile()
      : undefined,
    series:
      statsSeries &&
      new (await import('../../observe/report/statistics-series.ts')).StatisticsSeries(statsSeries, onOutputError),
  };
}
