import { defineEvent, type EventKind } from '../../declaration/event.ts';
import { definePolicyKind, type PolicyKind } from '../../declaration/policy.ts';
import type { ExecutionUnit } from '../../isa/traits.ts';
import type { Wavefront } from './launch.ts';
import type { ProgramInstruction } from './program-instruction.ts';

/** One SIMD, as its scheduler sees it. */
export interface SimdState {
  readonly index: number;
  /** The resident waves, oldest first. The array is live: it changes as waves start and end. */
  readonly waves: readonly Wavefront[];
}

/** What a `SchedulerPolicy` creates, one for each SIMD. */
export interface WaveScheduler {
  /**
   * Bit `i` of `ready` says that `waves[i]` can issue to `unit` now. Returns one such `i`, which then issues, or -1 to
   * issue none and be asked again on the next turn. Scalar memory competes as `scalar`, and a matrix instruction as
   * `vector`.
   */
  pick(ready: number, unit: ExecutionUnit, cycle: number): number;
}

/** The kind of policy that chooses which wave of a SIMD issues to each unit. Each SIMD has an instance. */
export const SchedulerPolicy: PolicyKind<WaveScheduler, SimdState> = definePolicyKind({
  name: 'scheduler',
  description: 'Chooses which wave of a SIMD issues to each unit. Each SIMD has an instance.',
});

/** The index of the oldest wave in a mask, or -1 if it is empty. */
export function oldestOf(waves: number): number {
  return 31 - Math.clz32(waves & -waves);
}

/** Why a wave did not issue. `unit` means that it was ready, but its unit was busy or went to another wave. */
export type StallReason = 'fetch' | 'vmcnt' | 'lgkmcnt' | 'barrier' | 'register-fill' | 'unit';

/** One instruction of one wave, as an `IssueEvent` reports it. */
export interface Issue {
  readonly wave: Wavefront;
  readonly instruction: ProgramInstruction;
  readonly simd: number;
  /** Less than `responseCycles` ahead of the clock, since a compute unit works that far in advance. */
  readonly cycle: number;
  /** The cycles that the wave lost before this instruction, by reason. `matrix` is there if it waited for a matrix result. */
  readonly stalls: Readonly<Record<StallReason, number>> & { readonly matrix?: number };
}

/** A compute unit's event: a wave issues an instruction. */
export const IssueEvent: EventKind<Issue> = defineEvent({
  name: 'issue',
  description: 'A wave issues an instruction.',
});

/** A wave's stay on a compute unit. */
export interface WaveResidence {
  readonly wave: Wavefront;
  readonly simd: number;
  readonly startCycle: number;
}

/** A compute unit's event: a wave becomes resident, at its start or after a preemption. */
export const WaveStartEvent: EventKind<WaveResidence> = defineEvent({
  name: 'wave-start',
  description: 'A wave becomes resident.',
});

/** A compute unit's event: a wave issues s_endpgm, with all its memory operations done, or is preempted. */
export const WaveEndEvent: EventKind<WaveResidence & { readonly endCycle: number }> = defineEvent({
  name: 'wave-end',
  description: 'A wave issues s_endpgm, with all its memory operations done, or is preempted.',
});
