// `gcnsim/component`: everything that a component or a policy is written with.

export { defineComponent } from './declaration/component.ts';
export type {
  ComponentContext,
  ComponentDefinition,
  ComponentHooks,
  ContextOf,
  Definition,
  ComponentRole,
} from './declaration/component.ts';
export type { ConfigView, Context, Location } from './declaration/context.ts';
export { defineEvent, type Emitter, type EventKind } from './declaration/event.ts';
export { parameter, type Parameter, type ParameterValues } from './declaration/parameter.ts';
export { definePolicy, definePolicyKind, policy } from './declaration/policy.ts';
export type { ParameterProblem, PolicyContext, PolicyDefinition, PolicyKind } from './declaration/policy.ts';
export { requester, responder } from './declaration/port.ts';
export { defineService, type Service } from './declaration/service.ts';
export { statistic, type Statistics } from './declaration/statistic.ts';

export type { Clock } from './engine/clock.ts';
export { InputError, SimulationError } from './engine/errors.ts';
export { defineProtocol, Message, type MessageFields, type Protocol } from './engine/message.ts';
export { Outbox } from './engine/outbox.ts';
export type { Connection, Port } from './engine/port.ts';
export { Queue } from './engine/queue.ts';
export type { Random } from './engine/random.ts';
export type { Counter, Histogram, KernelCounter, Peak, Ratio } from './engine/statistics.ts';
export type { Pipeline, Timer } from './engine/timer.ts';

export type { Dimensions, KernelLaunch, WorkGroupNeeds, WorkGroupSite } from './execution/launch.ts';
export { SCRATCH_REGION_ADDRESS } from './execution/wavefront.ts';
export type {
  AccessPart,
  MemoryAccess,
  MemorySpace,
  ProgramInstruction,
  Wavefront,
  WorkGroup,
} from './execution/wavefront.ts';
export { WAVEFRONT_LANES, type Target } from './isa/target.ts';
export type { ExecutionUnit, InstructionTraits, MemoryOperation, VectorRate } from './isa/traits.ts';

export * from './protocol/device-work.ts';
export * from './protocol/dies.ts';
export * from './protocol/dispatch.ts';
export * from './protocol/maintenance.ts';
export * from './protocol/memory.ts';

export { RangeAllocator } from './execution/range-allocator.ts';
export type { Instruction, Operand } from './isa/instruction.ts';
export {
  computeUnitResourceParameters,
  computeUnitResourcesOf,
  ldsResourceParameters,
  type ComputeUnitResources,
} from './protocol/compute-unit-resources.ts';
export * from './protocol/lds.ts';
export * from './protocol/occupancy.ts';
export type * from './protocol/private-plan.ts';
export * from './protocol/private-segment.ts';
export * from './protocol/wave-scheduling.ts';
export * from './protocol/work-group.ts';
export * from './protocol/address-mapping.ts';
export * from './protocol/cache.ts';
export * from './protocol/line-list.ts';
export * from './protocol/memory-view.ts';
export * from './protocol/allocations.ts';
export * from './protocol/gpu-sharing.ts';
export * from './protocol/partition.ts';
export * from './protocol/mnemonics.ts';
export * from './protocol/copy.ts';
export * from './protocol/dram.ts';
export * from './protocol/page.ts';
export * from './protocol/page-tables.ts';
export * from './protocol/physical-address.ts';
export * from './protocol/relay.ts';
export * from './protocol/translation.ts';
export * from './protocol/unified-memory.ts';
export { defineInstruction, type InstructionDefinition, type InstructionOptions } from './isa/extension.ts';
export * as isa from './isa/semantics-api.ts';
