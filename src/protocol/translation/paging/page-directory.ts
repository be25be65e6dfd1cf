import type { MemoryLocation } from '../../kernel/device-work.ts';
import type { Allocations, BufferAllocation } from '../../memory/allocations.ts';
import type { PageDriver } from '../page.ts';
import { PAGE_BYTES } from '../physical-address.ts';
import { PageEntry } from './page-entry.ts';

const RECENT_ENTRIES = 4096;

/** Finds the page of an address. A page exists from its first use, so memory that is never touched costs nothing. */
export class PageDirectory {
  /** By their buffer, or by their process if they have none, and then by index. */
  private readonly pages: Map<BufferAllocation | number, Map<number, PageEntry>> = new Map();
  /** Direct-mapped by 4 KiB block. */
  private readonly recentBlocks: Float64Array = new Float64Array(RECENT_ENTRIES).fill(-1);
  private readonly recentPages: (PageEntry | undefined)[] = Array.from({ length: RECENT_ENTRIES });

  constructor(
    private readonly allocations: Allocations,
    private readonly driver: PageDriver,
    private readonly gpus: number,
  ) {}

  pageAt(processId: number, address: number): PageEntry {
    const block = Math.floor(address * (1 / PAGE_BYTES));
    const slot = (block + processId * 257) & (RECENT_ENTRIES - 1);
    const recent = this.recentPages[slot]!;
    if (this.recentBlocks[slot] === block && recent.processId === processId && !recent.isFreed) return recent;
    this.recentBlocks[slot] = block;
    return (this.recentPages[slot] = this.find(processId, address));
  }

  /** Forgets a buffer, and returns the pages that it had. */
  remove(allocation: BufferAllocation): Iterable<PageEntry> {
    const pages = this.pages.get(allocation);
    this.pages.delete(allocation);
    return pages?.values() ?? [];
  }

  private find(processId: number, address: number): PageEntry {
    const allocation = this.allocations.find(processId, address);
    const moves = allocation?.kind === 'managed' || allocation?.kind === 'interleaved';
    const spanBytes = moves ? this.driver.managedPageBytes : this.driver.pageBytes;
    const base = allocation?.address ?? 0;
    const index = Math.floor((address - base) / spanBytes);
    let pages = this.pages.get(allocation ?? processId);
    if (pages === undefined) this.pages.set(allocation ?? processId, (pages = new Map()));
    let page = pages.get(index);
    if (page === undefined) {
      const sizeBytes = Math.min(spanBytes, (allocation?.sizeBytes ?? Infinity) - index * spanBytes);
      page = new PageEntry(processId, base + index * spanBytes, sizeBytes, spanBytes, allocation, this.gpus);
      page.home = allocation && this.firstHome(allocation, index);
      pages.set(index, page);
    }
    return page;
  }

  private firstHome(allocation: BufferAllocation, index: number): MemoryLocation | undefined {
    switch (allocation.kind) {
      case 'device':
        return allocation.gpu;
      case 'interleaved':
        return index % this.gpus;
      case 'pinned':
        return this.driver.pinnedLocation;
      case 'managed':
        return allocation.populated ? 'host' : undefined;
    }
  }
}
