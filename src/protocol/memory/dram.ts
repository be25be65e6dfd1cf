import { definePolicyKind } from '../../declaration/policy.ts';
import type { Origin } from './memory.ts';

/** Neighbouring lines of one request, in one row. */
export interface DramAccess {
  readonly bank: number;
  /** Unique in its channel. */
  readonly row: number;
  readonly isWrite: boolean;
  readonly bytes: number;
  readonly origin: Origin;
}

/** A channel as it will be after the accesses that have been chosen so far. */
export interface DramChannel {
  /** The direction of the last access. A change costs a turnaround. */
  readonly isWriting: boolean;
  isRowHit(access: DramAccess): boolean;
  /** Whether its bank could open its row without leaving the data bus idle. */
  isBankReady(access: DramAccess): boolean;
}

export interface DramScheduler {
  /** The index of the access that goes next. The oldest is first. It is asked only when several wait. */
  choose(queue: readonly DramAccess[]): number;
}

export const DramSchedulerPolicy = definePolicyKind<DramScheduler, DramChannel>({
  name: 'dram-scheduler',
  description: 'Orders the accesses that wait for one DRAM channel.',
});
