import type { Kernel } from '../../code-object/code-object.ts';
import type { LoadedProgram } from '../../execution/program/loaded-program.ts';
import type { AqlDispatch } from '../../execution/queues/aql.ts';
import type { LaunchRequest } from '../../execution/waves/launch-request.ts';

/** A launch that has been checked, and is ready for a queue. */
export interface PreparedLaunch {
  /** Counts the process's launches from 0. */
  readonly index: number;
  readonly program: LoadedProgram;
  readonly kernel: Kernel;
  readonly kernargBytes: Uint8Array;
  /** All but what depends on the queue. */
  readonly packet: Omit<AqlDispatch, 'acquireScope' | 'releaseScope' | 'completionSignal' | 'kernargAddress'>;
}

/** What one GPU runs of a launch. */
export interface LaunchPart {
  readonly gpu: number;
  /** Undefined for the whole grid. */
  readonly workGroups?: LaunchRequest['workGroups'];
}
