import type { Kernel } from '../../code-object/code-object.ts';
import type { Target } from '../../isa/target.ts';
import type { MemoryAccess } from './memory-access.ts';
import type { ProgramInstruction } from './program-instruction.ts';

export type Dimensions = readonly [x: number, y: number, z: number];

/** What one full work-group takes from a compute unit. */
export interface WorkGroupNeeds {
  readonly waves: number;
  /** Per wave. */
  readonly vgprs: number;
  readonly sgprs: number;
  /** Static and dynamic LDS. */
  readonly ldsBytes: number;
  /** Per work-item, with the stack, as a multiple of 4. A wave's slot is 64 times this. */
  readonly privateBytes: number;
}

/** Where a work-group runs. It shows in HW_ID, XCC_ID and in scratch addresses, and changes no other result. */
export interface WorkGroupSite {
  readonly computeUnit: number;
  /** Per wave, its slot's offset in the scratch region, a multiple of 256. */
  readonly scratchOffsets?: readonly number[];
}

/** One AQL dispatch packet, ready to run in either mode. */
export interface KernelLaunch {
  /** Unique in the simulation. */
  readonly id: number;
  readonly processId: number;
  readonly kernel: Kernel;
  readonly target: Target;
  /** In work-items. */
  readonly gridSize: Dimensions;
  readonly workGroupSize: Dimensions;
  readonly workGroupCount: number;
  readonly needs: WorkGroupNeeds;
  /** Wavefront instructions executed so far. */
  readonly instructions: number;
  /** This launch's share of each counter that is kept per kernel. */
  readonly tally: number[];
  /** Its process has faulted, so the rest of the grid need not start. */
  readonly aborted: boolean;
  /** A partial work-group may have fewer waves than `needs.waves`. Work-groups are numbered with x fastest. */
  waveCount(workGroupIndex: number): number;
  /** Gives the work-group its LDS, registers and scratch, which return by themselves when its waves end. */
  startWorkGroup(workGroupIndex: number, site: WorkGroupSite): WorkGroup;
}

export interface WorkGroup {
  readonly launch: KernelLaunch;
  readonly index: number;
  readonly waves: readonly Wavefront[];
  readonly ended: boolean;
  /**
   * Functional mode: rotates among the waves for about `budget` instructions each, and returns how many ran in all.
   * `s_memtime` counts up from `cycle`, by one for each. A work-group is either run or issued, never both.
   */
  run(budget: number, cycle: number): number;
}

/** A wavefront as a timing model sees it. The model decides when each instruction issues, never what it does. */
export interface Wavefront {
  /** Unique in the simulation, and rising in the order in which waves start. */
  readonly id: number;
  readonly workGroup: WorkGroup;
  readonly indexInGroup: number;
  /** The instruction that issues next. */
  readonly next: ProgramInstruction;
  /** From `s_setprio`. */
  readonly priority: number;
  /** It has issued `s_barrier`, and some wave of its work-group that has not ended has not. */
  readonly waitsAtBarrier: boolean;
  readonly ended: boolean;
  /**
   * Executes `next` and moves on. `cycle` is what `s_memtime` reads. A memory instruction returns its addresses, in
   * an object that the next call on any wave reuses. After a fault in its process, any instruction ends the wave.
   */
  issue(cycle: number): MemoryAccess | undefined;
}
