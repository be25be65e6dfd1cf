/**
 * Which memory the lanes reach. A `global` address is virtual, an `lds` address counts from the start of the
 * work-group's LDS, and a `private` address counts from the start of the lane's own private segment.
 */
export type MemorySpace = 'global' | 'lds' | 'private';

/** The lanes of one instruction that reach one space, each with `bytesPerLane` consecutive bytes. */
export interface AccessPart {
  /** Which memory they reach. */
  readonly space: MemorySpace;
  /** How many bytes each lane reads or writes. */
  readonly bytesPerLane: number;
  /** How many entries of `addresses` and `lanes` are valid. A scalar access has one. */
  readonly count: number;
  /** The first byte of each active lane. */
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
  /** Only the first `partCount` are valid. */
  readonly parts: readonly AccessPart[];
}

/** The virtual address from which scratch offsets count. Slots are interleaved by lane, a dword at a time. */
export const SCRATCH_REGION_ADDRESS = 0x2000_0000_0000;

/** Flat addresses in the 4 GiB from here reach LDS. */
export const SHARED_APERTURE_ADDRESS = 0x1_0000_0000_0000;
/** Flat addresses in the 4 GiB from here reach the private segment. */
export const PRIVATE_APERTURE_ADDRESS = 0x2_0000_0000_0000;
