import { definePolicyKind, type PolicyKind } from '../../declaration/policy.ts';
import type { Dimensions } from './launch.ts';

/** A launch that is to be spread over several GPUs. */
export interface SpreadLaunch {
  readonly kernelName: string;
  /** How many work-groups the grid has along each axis, and in all. */
  readonly workGroups: Dimensions;
  readonly workGroupCount: number;
  /** How many GPUs share it. */
  readonly parts: number;
}

/** What a `WorkGroupPartitionPolicy` creates. */
export interface WorkGroupPartition {
  /** Which of the launch's GPUs, from 0 up to `parts`, runs a work-group. They are numbered with x fastest. */
  partOf(workGroupIndex: number, launch: SpreadLaunch): number;
}

/** The kind of policy that divides the work-groups of one launch among several GPUs. */
export const WorkGroupPartitionPolicy: PolicyKind<WorkGroupPartition, void> = definePolicyKind({
  name: 'partition',
  description: 'Divides the work-groups of one launch among several GPUs.',
});
