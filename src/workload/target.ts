import { InputError } from '../base/errors.ts';
import type { HostProcess } from '../runtime/api.ts';

/** The target for which a workload needs code. */
export function targetOf({ devices }: HostProcess): string {
  if (devices.length > 0) return devices[0].target;
  throw new InputError('the config has gpus: 0, which only suits a HIP program with a path for the CPU. Set gpus=1.');
}
