import type { MemoryLocation } from '../kernel/device-work.ts';

/** The smallest page, to which allocations are padded. */
export const PAGE_BYTES = 4096;

/** Physical addresses lie above all virtual ones, so an address shows which of the two it is. */
const FIRST_PHYSICAL_ADDRESS = 2 ** 49;

/** The physical addresses of the host, and then of each GPU, span this much. */
export const LOCATION_BYTES = 2 ** 40;

/** The physical address of a byte in the memory of a GPU or of the host. */
export function physicalAddress(location: MemoryLocation, offset: number = 0): number {
  return FIRST_PHYSICAL_ADDRESS + (location === 'host' ? 0 : location + 1) * LOCATION_BYTES + offset;
}

/** Whether an address is a physical one. Those lie above all virtual ones. */
export function isPhysical(address: number): boolean {
  return address >= FIRST_PHYSICAL_ADDRESS;
}

/** Whose memory holds a physical address. */
export function locationOf(address: number): MemoryLocation {
  const index = ((address - FIRST_PHYSICAL_ADDRESS) * (1 / LOCATION_BYTES)) | 0;
  return index === 0 ? 'host' : index - 1;
}
