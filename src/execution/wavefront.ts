import type { Instruction } from '../isa/instruction.ts';
import type { InstructionTraits } from '../isa/traits.ts';
import type { KernelLaunch } from './launch.ts';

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

/** One instruction of a loaded program. All waves share it, so it can key what a component precomputes. */
export interface ProgramInstruction extends InstructionTraits {
  /** Small, dense and unique in the simulation: an index for a component's own tables. */
  readonly id: number;
  /** The virtual address. */
  readonly address: number;
  /** The address less the code object's base, as `gcnsim disasm` shows it. */
  readonly offset: number;
  readonly sizeBytes: number;
  readonly decoded: Instruction;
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

/**
 * Which memory the lanes reach. A `global` address is virtual, an `lds` address counts from the start of the
 * work-group's LDS, and a `private` address counts from the start of the lane's own private segment.
 */
export type MemorySpace = 'global' | 'lds' | 'private';

/** The lanes of one instruction that reach one space, each with `bytesPerLane` consecutive bytes. */
export interface AccessPart {
  readonly space: MemorySpace;
  readonly bytesPerLane: number;
  /** How many entries of `addresses` and `lanes` are valid. A scalar access has one. */
  readonly count: number;
  readonly addresses: Float64Array;
  /** The lane of each address, rising. */
  readonly lanes: Uint8Array;
  /** A short cut, given for most accesses in which all 64 lanes take part, each this far above the one before. */
  readonly stepBytes?: number | undefined;
}

/** Most instructions have one part. `ds_read2` has two, and a flat access has one for each space that it reaches. */
export interface MemoryAccess {
  /** 0 when no lane is active or in range. */
  readonly partCount: number;
  readonly parts: readonly AccessPart[];
}

/** The virtual address from which scratch offsets count. Slots are interleaved by lane, a dword at a time. */
export const SCRATCH_REGION_ADDRESS = 0x2000_0000_0000;

/** Flat addresses in the 4 GiB from these reach LDS and the private segment. */
export const SHARED_APERTURE_ADDRESS = 0x1_0000_0000_0000;
export const PRIVATE_APERTURE_ADDRESS = 0x2_0000_0000_0000;
