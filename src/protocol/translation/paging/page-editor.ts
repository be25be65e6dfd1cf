import { Feed } from '../../../engine/feed.ts';
import type { MemoryLocation } from '../../kernel/device-work.ts';
import { NOT_MAPPED, type Page, type PageDriver, type PageEditor } from '../page.ts';
import type { PageEntry } from './page-entry.ts';
import type { PhysicalMemory } from './physical-memory.ts';

export class Editor implements PageEditor {
  readonly shootdownsByGpu: readonly Feed<Page>[];
  readonly allShootdowns: Feed<Page> = new Feed();

  constructor(
    private readonly memory: PhysicalMemory,
    private readonly driver: PageDriver,
    gpus: number,
  ) {
    this.shootdownsByGpu = Array.from({ length: gpus }, () => new Feed());
  }

  place(page: PageEntry, location: MemoryLocation): void {
    this.leaveAllBut(page, location);
    page.home = location;
  }

  addReplica(page: PageEntry, gpu: number): void {
    page.replicas = [...page.replicas, gpu];
  }

  dropCopy(page: PageEntry, gpu: number): void {
    if (page.home === gpu) [page.home, ...page.replicas] = page.replicas;
    else page.replicas = page.replicas.filter((other) => other !== gpu);
    this.leave(page, gpu);
  }

  map(page: PageEntry, gpu: number): number {
    return (page.mappings[gpu] = this.memory.frameOf(page, page.isOn(gpu) ? gpu : (page.home ?? gpu)));
  }

  unmap(page: PageEntry, only?: number): boolean {
    const { mappings } = page;
    let wasMapped = false;
    page.isPublished = false;
    for (let gpu = only ?? 0; gpu <= (only ?? mappings.length - 1); gpu++) {
      if (mappings[gpu] === NOT_MAPPED) continue;
      mappings[gpu] = NOT_MAPPED;
      wasMapped = true;
      this.shootdownsByGpu[gpu].emit(page);
    }
    if (wasMapped) this.allShootdowns.emit(page);
    return wasMapped;
  }

  publish(page: PageEntry): void {
    page.isPublished = page.allocation?.kind !== 'managed' && !page.isFreed;
  }

  isFreed(page: PageEntry): boolean {
    return page.isFreed;
  }

  free(page: PageEntry): void {
    this.unmap(page);
    this.leaveAllBut(page, undefined);
    page.isFreed = true;
  }

  private leaveAllBut(page: PageEntry, kept: MemoryLocation | undefined): void {
    const copies = [page.home, ...page.replicas];
    page.home = undefined;
    page.replicas = [];
    for (const location of copies) if (location !== undefined && location !== kept) this.leave(page, location);
  }

  private leave(page: PageEntry, location: MemoryLocation): void {
    this.memory.release(page, location);
    this.driver.onLeave(page, location);
  }
}
