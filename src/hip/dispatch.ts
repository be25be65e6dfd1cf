import { InputError } from '../base/errors.ts';
import { OutOfMemoryError } from '../execution/memory/address-space.ts';
import { Call, type HipFunctions } from './call.ts';
import { UnusableCode } from './fat-binaries.ts';
import { copyFunctions } from './functions/copies.ts';
import { deviceFunctions } from './functions/devices.ts';
import { hostFunctions } from './functions/host.ts';
import { launchFunctions } from './functions/launches.ts';
import { managedFunctions } from './functions/managed.ts';
import { memoryFunctions } from './functions/memory.ts';
import { moduleFunctions } from './functions/modules.ts';
import { streamFunctions } from './functions/streams.ts';
import type { HipProcess } from './process.ts';
import { HipError, Status, fail, nameOfStatus } from './status.ts';
import type { HipThread } from './thread.ts';
import type { WireCall } from './wire.ts';

export const hipFunctions: HipFunctions = {
  ...copyFunctions,
  ...deviceFunctions,
  ...hostFunctions,
  ...launchFunctions,
  ...managedFunctions,
  ...memoryFunctions,
  ...moduleFunctions,
  ...streamFunctions,
};

const polls = /^(gcnsimClock|hip(Event|Stream)Query)/;

/** Serves one call, and returns its result. What it throws ends the program. */
export async function dispatch(
  process: HipProcess,
  thread: HipThread,
  { function: name, words }: WireCall,
  warn: (text: string) => void,
): Promise<number> {
  const { host } = process;
  const plainName = name.replace(/_spt$/, '');
  const startNs = host.nowNs;
  try {
    process.pacePoll(polls.test(name));
    if (!Object.hasOwn(hipFunctions, plainName)) fail('NotSupported', 'gcnsim does not have this function');
    return (await hipFunctions[plainName](new Call(process, thread, words, plainName !== name))) ?? Status.Success;
  } catch (error) {
    const { status, reason } = asHipError(error);
    if (reason)
      warn(
        `${/^_Z\d+(hip[A-Za-z]+Kernel)/.exec(name)?.[1] ?? name} returns ${nameOfStatus(Status[status])}: ${reason}`,
      );
    if (status !== 'NotReady') thread.lastStatus = Status[status];
    return Status[status];
  } finally {
    // Every call takes time, apart from the compiler's own bookkeeping. Spending throws if the run has ended.
    if (host.nowNs === startNs && !name.startsWith('__hip')) host.spend();
  }
}

function asHipError(error: unknown): HipError {
  if (error instanceof HipError) return error;
  if (error instanceof OutOfMemoryError) return new HipError('OutOfMemory', error.message);
  if (error instanceof InputError && !(error instanceof UnusableCode))
    return new HipError('InvalidValue', error.message);
  throw error;
}
