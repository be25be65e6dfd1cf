import { alignUp } from '../../base/align.ts';
import { SimulationError } from '../../base/errors.ts';
import type { ComputeUnitResources } from './compute-unit-resources.ts';
import type { WorkGroupNeeds } from './launch.ts';

export const privateHomes = ['global', 'lds', 'registers'] as const;
/** Where private data can live. */
export type PrivateHome = (typeof privateHomes)[number];
/** Where data can go that the registers cannot hold. */
export type SpillHome = Exclude<PrivateHome, 'registers'>;

/** In LDS, each lane's private data is in one piece, or the lanes take turns dword by dword. */
export const ldsLayouts = ['contiguous', 'interleaved'] as const;
export type LdsLayout = (typeof ldsLayouts)[number];

/** What a placement policy knows of a launch. Sizes are per lane, and multiples of 4. */
export interface PlacementRequest {
  readonly privateBytes: number;
  /** How much the VGPRs can take before one work-group no longer fits, or a wave passes the register limit. */
  readonly registerRoomBytes: number;
  /** How much the LDS can take before one work-group no longer fits. */
  readonly ldsRoomBytes: number;
  readonly spillTo: SpillHome;
  readonly needs: WorkGroupNeeds;
  readonly resources: ComputeUnitResources;
}

/** The next `bytes` of each lane's private segment live in `home`. */
export interface PrivateShare {
  readonly home: PrivateHome;
  readonly bytes: number;
}

/** Decides where private data lives, and so what it costs in occupancy and traffic. It never changes a result. */
export interface PrivatePlacement {
  /** Cuts the private segment, from address 0 up, into multiples of 4 bytes that add up to `privateBytes`. */
  place(request: PlacementRequest): readonly PrivateShare[];
}

export interface PrivateSegmentSettings {
  readonly placement: PrivatePlacement;
  readonly spillTo: SpillHome;
  /** Infinity for none. */
  readonly registerLimit: number;
  readonly poolBytes: number;
  readonly ldsLayout: LdsLayout;
}

/** A lane's private addresses from `start` to `end`, kept from `homeOffset` on in the lane's part of `home`. */
export interface PrivateRegion {
  readonly home: PrivateHome;
  readonly start: number;
  readonly end: number;
  readonly homeOffset: number;
}

/** Where one launch keeps its private data and its spilled registers. */
export interface PrivateSegmentPlan {
  /** In address order, with no gaps. */
  readonly regions: readonly PrivateRegion[];
  /** How many of the kernel's own VGPRs the register file holds at a time. */
  readonly residentVgprs: number;
  /** Present under a register limit. It has a dword for each VGPR past the limit. */
  readonly spillArea?: { readonly home: SpillHome; readonly homeOffset: number };
  readonly bytesPerLane: Readonly<Record<PrivateHome, number>>;
  /** Where the waves' slots start in the work-group's LDS, after the kernel's own data. */
  readonly ldsOffset: number;
  readonly ldsLayout: LdsLayout;
}

export function planPrivateSegment(
  needs: WorkGroupNeeds,
  resources: ComputeUnitResources,
  { placement, spillTo, registerLimit, ldsLayout }: PrivateSegmentSettings,
): PrivateSegmentPlan {
  const residentVgprs = Math.min(needs.vgprs, registerLimit);
  const spillBytes = (needs.vgprs - residentVgprs) * 4;
  const ldsOffset = alignUp(needs.ldsBytes, 4);
  const bytesPerLane = { global: 0, lds: 0, registers: 0 };
  const regions: PrivateRegion[] = [];

  if (needs.privateBytes > 0) {
    const wavesOnOneSimd = Math.ceil(needs.waves / resources.simds);
    const vgprsPerWave = alignDown(resources.vgprsPerSimd / wavesOnOneSimd, resources.vgprGranule);
    const ldsPerLane = (alignDown(resources.ldsBytes, resources.ldsGranuleBytes) - ldsOffset) / (needs.waves * 64);
    const shares = placement.place({
      privateBytes: needs.privateBytes,
      registerRoomBytes: Math.max(0, Math.min(vgprsPerWave, registerLimit) - residentVgprs) * 4,
      ldsRoomBytes: Math.max(0, alignDown(ldsPerLane, 4) - (spillTo === 'lds' ? spillBytes : 0)),
      spillTo,
      needs,
      resources,
    });
    checkShares(shares, needs.privateBytes);
    let start = 0;
    for (const { home, bytes } of shares) {
      if (bytes > 0) regions.push({ home, start, end: start + bytes, homeOffset: bytesPerLane[home] });
      bytesPerLane[home] += bytes;
      start += bytes;
    }
  }

  const spillArea = spillBytes > 0 ? { home: spillTo, homeOffset: bytesPerLane[spillTo] } : undefined;
  bytesPerLane[spillTo] += spillBytes;
  return { regions, residentVgprs, spillArea, bytesPerLane, ldsOffset, ldsLayout };
}

function alignDown(value: number, alignment: number): number {
  return Math.floor(value / alignment) * alignment;
}

function checkShares(shares: readonly PrivateShare[], privateBytes: number): void {
  const isShare = ({ home, bytes }: PrivateShare): boolean =>
    privateHomes.includes(home) && bytes >= 0 && bytes % 4 === 0;
  const wellFormed = Array.isArray(shares) && shares.every(isShare);
  if (wellFormed && shares.reduce((sum, { bytes }) => sum + bytes, 0) === privateBytes) return;
  throw new SimulationError(
    `privateSegment.placement answered ${JSON.stringify(shares)} for ${privateBytes} private bytes. The shares must ` +
      `be multiples of 4 bytes that add up to that, each with one of the homes ${privateHomes.join(', ')}.`,
  );
}
