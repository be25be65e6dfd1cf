// Where translated code and JavaScript find each other's data in the store. All offsets are in bytes.
// Those that hot JavaScript reads are enums, since the bundler puts an enum's numbers in place of its names.

import { thisThread } from '../../base/worker-thread.ts';
import { VECTOR_BYTES } from '../wasm/lane-loop.ts';

/** A wave's block of on-chip memory. It starts with the 128 scalar registers, by operand code. */
export enum WaveField {
  scc = 512,
  mode = 516,
  /** Where the wave goes on, and why it last stopped: see `Stop`. */
  resume = 520,
  /** The low three bytes of TRAPSTS. */
  trapStatus = 524,
  /** A byte: not 0 once an instruction has run that may have set one of its exception bits. */
  mayHaveRaised = 527,
  /** u64: the address for a `Stop.jump`. */
  jumpTarget = 528,
  /** u64: where the wave's private segment lies in the store. */
  privateStore = 536,
  /** u64: the virtual address of its scratch slot. */
  slotAddress = 544,
  /** Per lane. */
  privateBytes = 552,
  /** How much of that has been zeroed. It grows on demand, since most of a stack is never used. */
  privateReadyBytes = 556,
  ldsStore = 560,
  ldsBytes = 564,
  hardwareId = 568,
  registerAllocation = 572,
  die = 576,
  priority = 580,
  /** u64: a bit for each of the first vector registers, set only if its 64 lanes are evenly spaced, modulo 2^32. */
  spacedRegisters = 584,
  /** A dword that is never read. */
  discarded = 592,
  vgprs = 640,
}

export const SPACED_REGISTERS = 64;

/** Why a block of translated code hands control back to JavaScript. */
export enum Stop {
  none = 0,
  untranslated = 1,
  barrier = 2,
  end = 3,
  sleep = 4,
  jump = 5,
  interrupt = 6,
  priority = 7,
}

/** A block returns `(next block << STOP_BITS | stop) << COUNT_BITS | instructions`. */
export const STOP_BITS = 3;
export const COUNT_BITS = 8;

const FIXED_AREA = thisThread.storeShare?.start ?? 0;
const vectorAt = (index: number): number => FIXED_AREA + (index + 1) * VECTOR_BYTES;

/** The bottom of this thread's share of the store. It runs one instruction at a time, so all its waves share it. */
export const Fixed = {
  /** The id of the memory instruction that is running, for fault messages. */
  instruction: FIXED_AREA,
  /** Not 0 while a timing model wants the addresses of each access. */
  recording: FIXED_AREA + 4,
  /** Instructions run since JavaScript last called, up to the current block. */
  executed: FIXED_AREA + 8,
  /** How many entries of `parts` the running instruction has filled. */
  partCount: FIXED_AREA + 12,
  /** No block starts once `executed` has reached this. */
  executedLimit: FIXED_AREA + 16,
  /** Four vectors that are never written. */
  zeros: vectorAt(0),
  /** Four vectors that are never read. */
  discarded: vectorAt(4),
  /** The lane that each lane reads or writes, in a move between lanes. */
  otherLanes: vectorAt(8),
  /** Two vectors: the low and high dwords of computed addresses. */
  addresses: vectorAt(9),
  /** Four vectors for data on its way to or from memory, or between lanes. */
  staged: vectorAt(11),
  /** Two vectors: a copy of address registers that the instruction itself overwrites. */
  savedAddresses: vectorAt(15),
  /** Where each lane of the running access reaches, from a common base. */
  laneOffsets: vectorAt(17),
  /** The recorded parts of an access: see `PartField`. */
  parts: vectorAt(18),
  /** `LOADED_VECTORS` vectors: what loads have brought, until a loop over the lanes takes it. */
  loaded: FIXED_AREA + 2 ** 14,
  /** A dword for each routine that is built on first use, which is 1 from then on. */
  routinesBuilt: FIXED_AREA + 2 ** 15,
  /** The locals that a block hands to code that rarely runs: see `Outliner`. */
  passedLocals: FIXED_AREA + 2 ** 15 + 2 ** 12,
} as const;

export const LOADED_VECTORS = 64;

/** One part of a recorded access: four dwords, a byte for each lane, and an f64 for each address. */
export enum PartField {
  space = 0,
  bytesPerLane = 4,
  count = 8,
  stepBytes = 12,
  lanes = 64,
  addresses = 128,
}
export const UNKNOWN_STEP = -1;
export const PART_BYTES = 640;
export const MOST_PARTS = 8;
export const memorySpaces = ['global', 'lds', 'private'] as const;

/** A wave's scratch offset is its slot's address modulo this, so that it fits an SGPR. */
export const SCRATCH_OFFSET_SPAN = 2 ** 30;

export const FIXED_AREA_BYTES = 2 ** 16;

/** Each memory instruction remembers the allocation that it last reached, in an entry of its process's cache. All u64. */
export const WindowField = {
  address: 0,
  sizeBytes: 8,
  storeOffset: 16,
  /** A whole vector fits at any offset below this. */
  vectorStarts: 24,
} as const;
const WINDOW_BYTES = 32;
const WINDOWS = 1024;
export const WINDOW_CACHE_BYTES = WINDOWS * WINDOW_BYTES;
export const windowOf = (cache: number, instructionId: number): number =>
  cache + (instructionId % WINDOWS) * WINDOW_BYTES;
