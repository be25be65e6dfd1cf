import type { WorkGroupNeeds } from '../../protocol/kernel/launch.ts';
import { computeOccupancy, type OccupancyLimits } from '../../protocol/kernel/occupancy.ts';
import type { KernelOccupancy } from '../api.ts';

export function describeOccupancy(needs: WorkGroupNeeds, limits: OccupancyLimits): KernelOccupancy {
  const { workGroupsPerComputeUnit, fraction, limiter } = computeOccupancy(needs, limits);
  return {
    workGroupsPerCu: workGroupsPerComputeUnit,
    wavesPerCu: workGroupsPerComputeUnit * needs.waves,
    fraction,
    limiter,
  };
}
