import { definePolicyKind, type PolicyKind } from '../../declaration/policy.ts';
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

/** What a `DramSchedulerPolicy` creates, one for each channel. */
export interface DramScheduler {
  /** The index of the access that goes next. The oldest is first. It is asked only when several wait. */
  choose(queue: readonly DramAccess[]): number;
}

/** The kind of policy that orders the accesses that wait for one DRAM channel. */
export const DramSchedulerPolicy: PolicyKind<DramScheduler, DramChannel> = definePolicyKind({
  name: 'dram-scheduler',
  description: 'Orders the accesses that wait for one DRAM channel.',
});
