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
export { InputError, SimulationError } from './base/errors.ts';
export { defineProtocol, Message, type MessageFields, type Protocol } from './engine/message.ts';
export { Outbox } from './engine/outbox.ts';
export type { Connection, Port } from './engine/port.ts';
export { Queue } from './engine/queue.ts';
export type { Random } from './engine/random.ts';
export type { Counter, Histogram, KernelCounter, Peak, Ratio } from './engine/statistics.ts';
export type { Pipeline, Timer } from './engine/timer.ts';

export type { Dimensions, KernelLaunch, WorkGroupNeeds, WorkGroupSite } from './protocol/kernel/launch.ts';
export { SCRATCH_REGION_ADDRESS } from './protocol/kernel/memory-access.ts';
export type { AccessPart, MemoryAccess, MemorySpace } from './protocol/kernel/memory-access.ts';
export type { ProgramInstruction } from './protocol/kernel/program-instruction.ts';
export type { Wavefront, WorkGroup } from './protocol/kernel/launch.ts';
export { WAVEFRONT_LANES, type Target } from './isa/target.ts';
export type { ExecutionUnit, InstructionTraits, MemoryOperation, VectorRate } from './isa/traits.ts';

export * from './protocol/kernel/device-work.ts';
export * from './protocol/kernel/dies.ts';
export * from './protocol/kernel/dispatch.ts';
export * from './protocol/memory/maintenance.ts';
export * from './protocol/memory/memory.ts';

export { RangeAllocator } from './base/range-allocator.ts';
export type { Instruction, Operand } from './isa/instruction.ts';
export {
  computeUnitResourceParameters,
  computeUnitResourcesOf,
  ldsResourceParameters,
  type ComputeUnitResources,
} from './protocol/kernel/compute-unit-resources.ts';
export * from './protocol/memory/lds.ts';
export * from './protocol/kernel/occupancy.ts';
export type * from './protocol/kernel/private-plan.ts';
export * from './protocol/kernel/private-segment.ts';
export * from './protocol/kernel/wave-scheduling.ts';
export * from './protocol/kernel/work-group.ts';
export * from './protocol/memory/address-mapping.ts';
export * from './protocol/memory/cache.ts';
export * from './protocol/memory/line-list.ts';
export * from './protocol/translation/memory-view.ts';
export * from './protocol/memory/allocations.ts';
export * from './protocol/kernel/gpu-sharing.ts';
export * from './protocol/kernel/partition.ts';
export * from './protocol/kernel/mnemonics.ts';
export * from './protocol/memory/copy.ts';
export * from './protocol/memory/dram.ts';
export * from './protocol/translation/page.ts';
export * from './protocol/translation/page-tables.ts';
export { LOCATION_BYTES, physicalAddress, isPhysical, locationOf } from './protocol/translation/physical-address.ts';
export * from './protocol/memory/relay.ts';
export * from './protocol/translation/translation.ts';
export * from './protocol/translation/unified-memory.ts';
export { defineInstruction, type InstructionDefinition, type InstructionOptions } from './isa/extension.ts';
export * as isa from './isa/semantics-api.ts';
