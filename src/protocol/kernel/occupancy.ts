import { alignUp } from '../../base/align.ts';
import { WAVEFRONT_LANES } from '../../isa/target.ts';
import type { ComputeUnitResources } from './compute-unit-resources.ts';
import type { WorkGroupNeeds } from './launch.ts';
import { planPrivateSegment, type PrivateSegmentPlan, type PrivateSegmentSettings } from './private-plan.ts';

/** What a GPU offers to work-groups. */
export interface OccupancyLimits {
  readonly computeUnits: number;
  readonly resources: ComputeUnitResources;
  readonly privateSegment: PrivateSegmentSettings;
}

/** What a resident work-group holds, after private placement, the register limit and allocation granules. */
export interface Footprint {
  readonly waves: number;
  /** Per wave. */
  readonly vgprs: number;
  readonly sgprs: number;
  readonly poolBytes: number;
  /** Per work-group. */
  readonly ldsBytes: number;
}

export type OccupancyLimiter = 'wave-slots' | 'vgprs' | 'sgprs' | 'lds' | 'barriers' | 'private-pool';

export interface Occupancy {
  readonly plan: PrivateSegmentPlan;
  readonly footprint: Footprint;
  readonly workGroupsPerComputeUnit: number;
  /** Less than the product over compute units when the private pool is the limiter. */
  readonly workGroupsPerGpu: number;
  /** The mean over the GPU's SIMDs. */
  readonly wavesPerSimd: number;
  /** The share of the wave slots that can be filled, from 0 to 1. */
  readonly fraction: number;
  readonly limiter: OccupancyLimiter;
  /** Present when not even one work-group fits: a sentence with what is needed and what there is. */
  readonly refusal?: string;
}

/** How many work-groups of a launch an otherwise empty GPU holds. Both modes and `inspect` go by this. */
export function computeOccupancy(needs: WorkGroupNeeds, limits: OccupancyLimits): Occupancy {
  const { resources, computeUnits, privateSegment } = limits;
  const plan = planPrivateSegment(needs, resources, privateSegment);
  const footprint: Footprint = {
    waves: needs.waves,
    vgprs: alignUp(plan.residentVgprs + plan.bytesPerLane.registers / 4, resources.vgprGranule),
    sgprs: alignUp(needs.sgprs, resources.sgprGranule),
    poolBytes: plan.bytesPerLane.global * WAVEFRONT_LANES,
    ldsBytes: alignUp(
      plan.ldsOffset + plan.bytesPerLane.lds * WAVEFRONT_LANES * needs.waves,
      resources.ldsGranuleBytes,
    ),
  };
  const groupsFrom = (wavesPerSimd: number): number =>
    Math.floor((Math.floor(wavesPerSimd) * resources.simds) / needs.waves);
  const perComputeUnit: [OccupancyLimiter, number][] = [
    ['wave-slots', groupsFrom(resources.wavesPerSimd)],
    ['vgprs', groupsFrom(resources.vgprsPerSimd / footprint.vgprs)],
    ['sgprs', groupsFrom(resources.sgprsPerSimd / footprint.sgprs)],
    ['lds', footprint.ldsBytes > 0 ? Math.floor(resources.ldsBytes / footprint.ldsBytes) : Infinity],
    ['barriers', needs.waves > 1 ? resources.barriers : Infinity],
  ];
  const [tightest, groups] = perComputeUnit.reduce((least, next) => (next[1] < least[1] ? next : least));
  const inPool =
    footprint.poolBytes > 0 ? Math.floor(privateSegment.poolBytes / (footprint.poolBytes * needs.waves)) : Infinity;
  const workGroupsPerGpu = Math.min(groups * computeUnits, inPool);
  const limiter = inPool < groups * computeUnits ? 'private-pool' : tightest;
  const wavesPerSimd = (workGroupsPerGpu * needs.waves) / (computeUnits * resources.simds);
  const occupancy: Occupancy = {
    plan,
    footprint,
    workGroupsPerComputeUnit: Math.min(groups, inPool),
    workGroupsPerGpu,
    wavesPerSimd,
    fraction: wavesPerSimd / resources.wavesPerSimd,
    limiter,
  };
  return workGroupsPerGpu > 0 ? occupancy : { ...occupancy, refusal: explainRefusal(needs, occupancy, limits) };
}

/** The message of the SimulationError with which both modes refuse a launch. */
export function describeRefusedLaunch(kernelName: string, refusal: string): string {
  return `Cannot launch ${kernelName}: ${refusal}`;
}

function explainRefusal(
  needs: WorkGroupNeeds,
  { footprint, limiter, plan }: Occupancy,
  { resources, privateSegment }: OccupancyLimits,
): string {
  const { waves } = needs;
  const workItems = waves * WAVEFRONT_LANES;
  const onOneSimd = Math.ceil(waves / resources.simds);
  const subject = `a work-group of ${waves} ${waves === 1 ? 'wave' : 'waves'} needs`;
  const stackAdvice = 'a smaller work-group, a smaller privateSegment.stackSize if the kernel has a dynamic stack,';
  switch (limiter) {
    case 'wave-slots':
      return (
        `${subject} ${waves} wave slots, and a compute unit has ${resources.simds * resources.wavesPerSimd}. ` +
        'Use a smaller work-group, or raise cu.wavesPerSimd.'
      );
    case 'vgprs':
      return (
        `${subject} ${onOneSimd * footprint.vgprs} VGPRs on one SIMD (${footprint.vgprs} per wave), and a SIMD has ` +
        `${resources.vgprsPerSimd}. Use a smaller work-group, or set privateSegment.registerLimit.`
      );
    case 'sgprs':
      return (
        `${subject} ${onOneSimd * footprint.sgprs} SGPRs on one SIMD (${footprint.sgprs} per wave), and a SIMD has ` +
        `${resources.sgprsPerSimd}. Use a smaller work-group, or raise cu.sgprs.`
      );
    case 'lds': {
      const lack = `${subject} ${footprint.ldsBytes} bytes of LDS, and a compute unit has ${resources.ldsBytes}.`;
      if (plan.bytesPerLane.lds === 0) return `${lack} Use less LDS, or raise lds.size.`;
      return (
        `${lack} That is ${needs.ldsBytes} bytes of its own, and ${plan.bytesPerLane.lds} bytes of private data and ` +
        `spilled registers for each of ${workItems} lanes. Use ${stackAdvice} or \`global\` for ` +
        'privateSegment.placement and privateSegment.spillTo.'
      );
    }
    case 'barriers':
      return `${subject} a barrier, and a compute unit has none. Raise cu.barriers.`;
    case 'private-pool':
      return (
        `${subject} ${footprint.poolBytes * waves} bytes of private memory (${plan.bytesPerLane.global} for each of ` +
        `${workItems} lanes), and the pool has ${privateSegment.poolBytes}. Use ${stackAdvice} or a larger ` +
        'privateSegment.poolSize.'
      );
  }
}
