// Which accesses are ordered before which. Times count the memory instructions that the checker has seen.
//
// Barriers and kernel boundaries are followed exactly. Atomics are followed generously: any release may pair with any
// later acquire in its scope, whatever their addresses. That can hide a race, never invents one, and needs no vector
// clocks.
import type { Target } from '../../isa/target.ts';
import type { Dimensions } from '../../protocol/kernel/launch.ts';
import type { ProgramInstruction } from '../../protocol/kernel/program-instruction.ts';

/** How far an atomic orders: one in LDS only among the waves of its work-group. */
export type Scope = 'work-group' | 'device';

export interface LaunchOrder {
  readonly name: string;
  readonly target: Target;
  readonly startTime: number;
}

export class GroupOrder {
  barriersPassed: number = 0;
  barrierTime: number = 0;
  /** What its waves did before this, one of them has released to the device. */
  releasedBefore: number = 0;
  /** And so it has what they released to the work-group before this. */
  relayedBefore: number = 0;
  /** The latest acquire from the device by any of its waves, and the latest that a barrier has passed on to all. */
  acquiredByAny: number = 0;
  acquiredByAll: number = 0;

  constructor(
    readonly launch: LaunchOrder,
    readonly position: Dimensions,
  ) {}

  noteBarriers(barriersPassed: number, time: number): void {
    if (barriersPassed === this.barriersPassed) return;
    this.barriersPassed = barriersPassed;
    this.barrierTime = time;
    this.acquiredByAll = this.acquiredByAny;
  }
}

/** One memory instruction, as one wave ran it. */
export interface Access {
  readonly wave: WaveOrder;
  readonly instruction: ProgramInstruction;
  readonly time: number;
  /** Its work-group's last barrier before it. */
  readonly barrierTime: number;
}

export class WaveOrder {
  private releasedToGroup: number = 0;
  private releasedToDevice: number = 0;
  private acquiredFromGroup: number = 0;
  private acquiredFromDevice: number = 0;

  constructor(
    readonly group: GroupOrder,
    readonly index: number,
  ) {}

  /** Publishes one of this wave's accesses, with all that was ordered before it. */
  release({ time, barrierTime }: Access, scope: Scope): void {
    const { group } = this;
    this.releasedToGroup = Math.max(this.releasedToGroup, time + 1);
    if (scope === 'work-group') return;
    this.releasedToDevice = Math.max(this.releasedToDevice, time + 1);
    group.releasedBefore = Math.max(group.releasedBefore, barrierTime);
    group.relayedBefore = Math.max(group.relayedBefore, Math.min(this.acquiredFromGroup, time));
  }

  acquire(time: number, scope: Scope): void {
    const { group } = this;
    if (scope === 'device') group.acquiredByAny = time;
    this.acquiredFromGroup = time;
    this.acquiredFromDevice = group.acquiredByAny;
  }

  /** Whether what this wave does now is ordered after an earlier access. */
  follows({ wave, time }: Access): boolean {
    const { group } = this;
    if (wave === this || (wave.group === group && time < group.barrierTime)) return true;
    if (wave.group.launch !== group.launch && time < group.launch.startTime) return true;
    if (wave.group === group && time < Math.min(wave.releasedToGroup, this.acquiredFromGroup)) return true;
    const relayed = Math.min(wave.releasedToGroup, wave.group.relayedBefore);
    const isReleased = time < Math.max(wave.releasedToDevice, wave.group.releasedBefore, relayed);
    return isReleased && time < Math.max(this.acquiredFromDevice, group.acquiredByAll);
  }
}
