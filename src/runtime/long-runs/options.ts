import { InputError } from '../../base/errors.ts';
import type { LongRunOptions, Mode } from '../api.ts';
import { checkWholeNumber } from '../checks.ts';

const TIMING_OPTIONS = [
  'timeKernels',
  'timeMarked',
  'warmKernels',
  'warmupInstructions',
  'measureInstructions',
  'sampleEvery',
] as const;
export const LONG_RUN_OPTIONS: readonly (keyof LongRunOptions)[] = [...TIMING_OPTIONS, 'checkpoint', 'restore'];

export function fastForwards({ timeKernels, timeMarked }: LongRunOptions): boolean {
  return timeKernels !== undefined || timeMarked === true;
}

export function checkLongRunOptions(options: LongRunOptions, mode: Mode): void {
  const { warmKernels, warmupInstructions, measureInstructions, sampleEvery, checkpoint, restore } = options;
  if (mode === 'functional' && TIMING_OPTIONS.some((name) => options[name] !== undefined)) {
    throw new InputError('Fast-forwarding, measuring and sampling choose what is timed. Use timing mode with them.');
  }
  if (warmKernels !== undefined && !fastForwards(options)) {
    throw new InputError('Warming kernels lead up to chosen ones. Choose those too (--time-kernels, --time-marked).');
  }
  if (warmupInstructions !== undefined) checkWholeNumber('The warm-up', warmupInstructions);
  if (measureInstructions !== undefined) checkWholeNumber('The measurement', measureInstructions, 1);
  if (sampleEvery !== undefined) checkWholeNumber('The sampling period', sampleEvery, 1);
  if (checkpoint !== undefined && restore !== undefined) {
    throw new InputError('A run can save a checkpoint or restore one, not both. Save it in a run from the start.');
  }
}
