import type { Footprint, OccupancyLimits } from '../../protocol/kernel/occupancy.ts';

/**
 * What resident work-groups leave free of a whole GPU, for functional mode. It ignores which compute unit holds what,
 * so launches that run side by side in timing mode always do so here too.
 */
export class GpuResidency {
  private readonly free: number[];

  constructor({ computeUnits, resources, privateSegment }: OccupancyLimits) {
    const simds = computeUnits * resources.simds;
    this.free = [
      simds * resources.wavesPerSimd,
      simds * resources.vgprsPerSimd,
      simds * resources.sgprsPerSimd,
      computeUnits * resources.ldsBytes,
      computeUnits * resources.barriers,
      privateSegment.poolBytes,
    ];
  }

  /** What one work-group holds, in the order of `free`. */
  static demandOf({ waves, vgprs, sgprs, ldsBytes, poolBytes }: Footprint): readonly number[] {
    return [waves, waves * vgprs, waves * sgprs, ldsBytes, waves > 1 ? 1 : 0, waves * poolBytes];
  }

  /** Admits as many work-groups as fit, from `least` up to `wanted`, and returns how many. */
  admit(demand: readonly number[], least: number, wanted: number): number {
    let count = wanted;
    for (let index = 0; index < demand.length; index++) {
      if (demand[index] > 0) count = Math.min(count, Math.floor(this.free[index] / demand[index]));
    }
    count = Math.max(count, least);
    this.release(demand, -count);
    return count;
  }

  release(demand: readonly number[], count: number): void {
    for (let index = 0; index < demand.length; index++) this.free[index] += demand[index] * count;
  }
}
