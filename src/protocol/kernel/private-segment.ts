import { parameter, type ParameterValues } from '../../declaration/parameter.ts';
import { definePolicyKind, type PolicyKind } from '../../declaration/policy.ts';
import { defineProtocol, Message, type MessageFields, type Protocol } from '../../engine/message.ts';
import type { ComputeUnitResources } from './compute-unit-resources.ts';
import type { KernelLaunch } from './launch.ts';
import type { Occupancy } from './occupancy.ts';
import { ldsLayouts, type PrivatePlacement, type PrivateSegmentSettings } from './private-plan.ts';

/**
 * The kind of policy that decides where a kernel's private segment lives: in global memory, in LDS or in vector
 * registers.
 */
export const PrivatePlacementPolicy: PolicyKind<PrivatePlacement, void> = definePolicyKind({
  name: 'placement',
  description: "Decides where a kernel's private segment lives: in global memory, in LDS or in vector registers.",
});

/** Follows one wave's use of its VGPRs. */
export interface ResidencyTracker {
  /** An instruction names the register. */
  touch?(vgpr: number): void;
  /** Which of the candidates leaves the register file. They are in the order in which they entered it. */
  victim(candidates: readonly number[]): number;
}

/** What a `RegisterResidencyPolicy` creates. */
export interface RegisterResidency {
  /** Called for each wave whose kernel has more `vgprs` than the limit lets it keep. */
  track(vgprs: number): ResidencyTracker;
}

/** The kind of policy that decides which of a wave's VGPRs stay in the register file under a register limit. */
export const RegisterResidencyPolicy: PolicyKind<RegisterResidency, void> = definePolicyKind({
  name: 'residency',
  description: "Decides which of a wave's VGPRs stay in the register file under a register limit.",
});

/** Whatever a config uses as `privateSegment` declares these, and a `placement` policy. Both modes depend on them. */
export const privateSegmentParameters = {
  spillTo: parameter.choice('Where what the registers cannot hold goes.', ['global', 'lds'], { default: 'global' }),
  registerLimit: parameter.optional(
    parameter.integer('Vector registers that a wave may keep in the register file. By default, all.', { min: 1 }),
  ),
  ldsLayout: parameter.choice('How the lanes of a wave share its private slot in LDS.', ldsLayouts, {
    default: 'contiguous',
  }),
  poolSize: parameter.bytes('The global memory from which resident waves take their slots.', {
    default: '1GiB',
    max: 2 ** 32,
  }),
  stackSize: parameter.bytes('What each work-item gets in addition, if its kernel has a dynamic stack.', {
    default: '16KiB',
    max: 2 ** 17,
    multipleOf: 4,
  }),
} as const;

/** Turns `privateSegmentParameters` and a placement into what `computeOccupancy` takes. */
export function privateSegmentSettings(
  { spillTo, registerLimit, ldsLayout, poolSize }: ParameterValues<typeof privateSegmentParameters>,
  placement: PrivatePlacement,
): PrivateSegmentSettings {
  return { placement, spillTo, registerLimit: registerLimit ?? Infinity, ldsLayout, poolBytes: poolSize };
}

/** Asks where a launch keeps its private data, and what that leaves of its occupancy. */
export class PlanLaunch extends Message {
  readonly type = 'PlanLaunch';

  constructor(
    readonly launch: KernelLaunch,
    readonly computeUnits: number,
    readonly resources: ComputeUnitResources,
    cause?: Message,
  ) {
    super(cause);
  }

  override describe(): MessageFields {
    return { launch: this.launch.id, privateBytes: this.launch.needs.privateBytes };
  }
}

/** Answers `PlanLaunch` with the launch's occupancy, and the policy that keeps its registers. */
export class LaunchPlanned extends Message {
  readonly type = 'LaunchPlanned';

  constructor(
    readonly request: PlanLaunch,
    readonly occupancy: Occupancy,
    readonly residency: RegisterResidency,
  ) {
    super(request);
  }

  override describe(): MessageFields {
    const { plan, limiter, workGroupsPerComputeUnit } = this.occupancy;
    return { launch: this.request.launch.id, ...plan.bytesPerLane, workGroupsPerComputeUnit, limiter };
  }
}

/** Asks for a slot in the pool for each wave of a work-group. The reply waits until there is room for all. */
export class AllocateSlots extends Message {
  readonly type = 'AllocateSlots';

  constructor(
    readonly launch: KernelLaunch,
    readonly waves: number,
    readonly slotBytes: number,
    cause?: Message,
  ) {
    super(cause);
  }

  override describe(): MessageFields {
    return { launch: this.launch.id, waves: this.waves, slotBytes: this.slotBytes };
  }
}

/** Answers `AllocateSlots` with each wave's offset in the pool. */
export class SlotsAllocated extends Message {
  readonly type = 'SlotsAllocated';

  constructor(
    readonly request: AllocateSlots,
    readonly offsets: readonly number[],
  ) {
    super(request);
  }

  override describe(): MessageFields {
    return { launch: this.request.launch.id, slots: this.offsets, slotBytes: this.request.slotBytes };
  }
}

/** Gives back the slot of a wave that has ended. */
export class ReleaseSlot extends Message {
  readonly type = 'ReleaseSlot';

  constructor(
    readonly offset: number,
    readonly slotBytes: number,
    cause?: Message,
  ) {
    super(cause);
  }

  override describe(): MessageFields {
    return { slot: this.offset, slotBytes: this.slotBytes };
  }
}

/** What a dispatcher sends to the private segment's manager. */
export type PrivateSegmentRequest = PlanLaunch | AllocateSlots | ReleaseSlot;
/** What the private segment's manager answers. */
export type PrivateSegmentReply = LaunchPlanned | SlotsAllocated;

/** The protocol with which a dispatcher plans a launch's private segment, and gets the slots of its waves. */
export const PrivateSegmentProtocol: Protocol<PrivateSegmentRequest, PrivateSegmentReply> = defineProtocol({
  name: 'private-segment',
  description: "Plans a launch's private segment, and hands out and takes back the slots of its waves.",
  unanswered: ['ReleaseSlot'],
});
