import type { CodeObject } from '../code-object/code-object.ts';
import type { SimulationError } from '../engine/errors.ts';
import { AddressSpace } from './address-space.ts';
import type { Executor, ProcessState } from './executor.ts';
import type { KernelLaunch, LaunchRequest } from './launch.ts';
import { LoadedProgram } from './loaded-program.ts';
import { RunningLaunch } from './running-launch.ts';
import { WINDOW_CACHE_BYTES } from './layout.ts';

/** One process as the device sees it: an address space, the code loaded in it, and whether it has faulted. */
export class DeviceProcess implements ProcessState {
  readonly memory: AddressSpace;
  readonly programs: LoadedProgram[] = [];
  readonly windowCache: number;
  /** The first fault. From then on, every wave of the process ends at its next instruction. */
  fault: SimulationError | undefined = undefined;
  /** Without a listener, the fault is thrown from the call that ran the instruction. */
  onFault: ((fault: SimulationError) => void) | undefined = undefined;
  /** Called as a wave sends MSG_INTERRUPT, which is how it asks the host for a service. */
  onInterrupt: (() => void) | undefined = undefined;

  constructor(
    readonly id: number,
    private readonly executor: Executor,
  ) {
    const { store } = executor;
    this.memory = new AddressSpace(store);
    this.windowCache = store.onChipBlocks.takeNew(WINDOW_CACHE_BYTES);
    const forgetWindows = (): void => store.zero(this.windowCache, WINDOW_CACHE_BYTES);
    forgetWindows();
    this.memory.onUnmap(forgetWindows);
  }

  loadProgram(codeObject: CodeObject): LoadedProgram {
    const program = new LoadedProgram(codeObject, this.memory);
    this.programs.push(program);
    return program;
  }

  createLaunch(request: LaunchRequest): KernelLaunch {
    return new RunningLaunch(request, this, this.executor);
  }
}
