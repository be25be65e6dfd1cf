import { InputError } from '../base/errors.ts';
import { availableTargets, readCodeObjectFile } from '../code-object/read.ts';
import { targetNames, type TargetName } from '../isa/target.ts';
import type { HostProcess } from '../runtime/api.ts';
import { atPlace } from './place.ts';
import type { WorkloadCode } from './workload.ts';

/** The target for which a workload needs code. */
export function targetOf({ devices }: HostProcess): string {
  if (devices.length > 0) return devices[0].target;
  throw new InputError('the config has gpus: 0, which only suits a HIP program with a path for the CPU. Set gpus=1.');
}

/** The targets on which a workload's code can run. */
export async function targetsOfCode({ place, file, compilerFlags }: WorkloadCode): Promise<readonly TargetName[]> {
  return compilerFlags ? targetNames : atPlace(place, () => availableTargets(readCodeObjectFile(file), file));
}
