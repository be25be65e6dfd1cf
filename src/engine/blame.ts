import { ComponentError, InputError, SimulationError } from '../base/errors.ts';
import { PS_PER_NS } from './clock.ts';

/** Says whose exception it was, unless it is one that already explains itself. */
export function blame(error: unknown, owner: string, timePs: number): Error {
  if (error instanceof InputError || error instanceof SimulationError || error instanceof ComponentError) return error;
  const reason = error instanceof Error ? error.message : String(error);
  return new ComponentError(`${owner} failed at ${timePs / PS_PER_NS} ns: ${reason}`, { cause: error });
}
