import type { MemoryLocation } from '../../kernel/device-work.ts';
import type { FrameAllocation, PageDriver } from '../page.ts';
import { LOCATION_BYTES, locationOf, PAGE_BYTES, physicalAddress } from '../physical-address.ts';
import type { PageEntry } from './page-entry.ts';

const ENTRY_BYTES = 8;
const ENTRIES_PER_TABLE = PAGE_BYTES / ENTRY_BYTES;
/** What one entry covers at each of the four levels over a 48-bit address. */
const ENTRY_SPANS = [2 ** 39, 2 ** 30, 2 ** 21, 2 ** 12];

/** The frames of the host and of every GPU: those of pages, and those of the tables that lead to them. */
export class PhysicalMemory {
  private readonly allocators: Map<MemoryLocation, FrameAllocation> = new Map();
  private readonly owners: Map<number, PageEntry> = new Map();
  private readonly frameSizes: Set<number> = new Set();
  private readonly tables: Map<string, number> = new Map();

  constructor(private readonly driver: PageDriver) {}

  frameOf(page: PageEntry, location: MemoryLocation): number {
    let frame = page.frames.get(location);
    if (frame === undefined) {
      frame = this.take(location, page.frameBytes, page);
      page.frames.set(location, frame);
      this.owners.set(frame, page);
      this.frameSizes.add(page.frameBytes);
    }
    return frame;
  }

  release(page: PageEntry, location: MemoryLocation): void {
    const frame = page.frames.get(location);
    if (frame === undefined) return;
    page.frames.delete(location);
    this.owners.delete(frame);
    this.allocators.get(location)!.giveBack(frame - physicalAddress(location), page.frameBytes);
  }

  virtualAddressOf(address: number): number | undefined {
    for (const frameBytes of this.frameSizes) {
      const offset = address % frameBytes;
      const page = this.owners.get(address - offset);
      if (page !== undefined && offset < page.sizeBytes) return page.address + offset;
    }
    return undefined;
  }

  /** A large page ends its walk at the first level whose entries are no larger than it. */
  walk({ processId, address, spanBytes }: PageEntry, location: MemoryLocation): number[] {
    const entries: number[] = [];
    for (const entrySpan of ENTRY_SPANS) {
      const index = Math.floor(address / entrySpan);
      const key = `${location} ${processId} ${entries.length} ${Math.floor(index / ENTRIES_PER_TABLE)}`;
      let table = this.tables.get(key);
      if (table === undefined) this.tables.set(key, (table = this.take(location, PAGE_BYTES, undefined)));
      entries.push(table + (index % ENTRIES_PER_TABLE) * ENTRY_BYTES);
      if (entrySpan <= spanBytes) break;
    }
    return entries;
  }

  private take(location: MemoryLocation, sizeBytes: number, page: PageEntry | undefined): number {
    if (!this.allocators.has(location)) this.allocators.set(location, this.driver.createFrames(location));
    const offset = this.allocators.get(location)!.take(sizeBytes, page);
    const frame = physicalAddress(location, offset);
    if (!(offset >= 0 && offset % sizeBytes === 0 && locationOf(frame) === location)) {
      throw new RangeError(
        `driver.frames: a frame's offset must be a multiple of ${sizeBytes} below ${LOCATION_BYTES}, not ${offset}`,
      );
    }
    return frame;
  }
}
