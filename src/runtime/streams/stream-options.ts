import { inspect } from 'node:util';
import { InputError } from '../../base/errors.ts';
import type { StreamOptions, StreamPriority } from '../api.ts';
import { checkChoice, checkOptions, checkWholeNumber } from '../checks.ts';
import type { ProcessContext } from '../platform/process-context.ts';

export const NULL_STREAM_ID = 0;
const PRIORITIES: readonly StreamPriority[] = ['low', 'normal', 'high'];

export interface StreamSettings {
  readonly gpu: number;
  readonly id: number;
  readonly priority: StreamPriority;
  readonly nonBlocking: boolean;
  /** Those for which the bits of its mask stand, rising. */
  readonly computeUnits?: readonly number[];
}

/** Higher goes first, and `normal` is 0. */
export function rankOf(priority: StreamPriority): number {
  return PRIORITIES.indexOf(priority) - PRIORITIES.indexOf('normal');
}

export function checkStreamOptions(context: ProcessContext, options: StreamOptions): StreamSettings {
  const { platform } = context;
  checkOptions('createStream', options, ['gpu', 'id', 'priority', 'nonBlocking', 'computeUnits']);
  const gpu = platform.checkGpu(options.gpu ?? context.selectedGpu);
  const id = checkWholeNumber("A stream's id", options.id ?? context.highestStreamId + 1, NULL_STREAM_ID + 1);
  if (id <= context.highestStreamId && [...context.streams].some((other) => other.gpu === gpu && other.id === id)) {
    throw new InputError(`GPU ${gpu} already has a stream ${id}. Choose another id, or leave it out.`);
  }
  const priority = checkChoice("A stream's priority", options.priority ?? 'normal', PRIORITIES);
  const mask = options.computeUnits;
  const { dieLayout } = platform.model.limits;
  const computeUnits = mask === undefined ? undefined : dieLayout.unitsOfMask(checkMask(mask, dieLayout.computeUnits));
  return { gpu, id, priority, nonBlocking: options.nonBlocking ?? false, computeUnits };
}

function checkMask(mask: readonly number[], count: number): number[] {
  if (!Array.isArray(mask) || mask.length === 0) {
    throw new InputError(`A stream's computeUnits is ${inspect(mask)}. Give a list of at least one, such as [0, 1].`);
  }
  const indices = mask.map((index: number) => checkWholeNumber("A stream's compute unit", index, 0, count - 1));
  return [...new Set(indices)];
}
