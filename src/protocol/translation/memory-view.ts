import { defineService, type Service } from '../../declaration/service.ts';
import { AllocationsService } from '../memory/allocations.ts';
import { PageTablesService } from './page-tables.ts';
import { isPhysical } from './physical-address.ts';

/** The newest values in memory. Looking takes no simulated time. */
export interface MemoryView {
  /** Fills `bytes` from a virtual or a physical address, within one 4 KiB page. What is not mapped reads as zero. */
  read(processId: number, address: number, bytes: Uint8Array): void;
}

/** A service that reads the newest values in memory, for timing that depends on values. */
export const MemoryViewService: Service<MemoryView> = defineService({
  name: 'memory-view',
  description: 'A read-only view of memory, for components and policies whose timing depends on values.',
  inject: { allocations: AllocationsService, pages: PageTablesService },
  create: ({ services: { allocations, pages } }): MemoryView => ({
    read: (processId, address, bytes): void => {
      const virtual = isPhysical(address) ? pages.virtualAddressOf(address) : address;
      if (virtual === undefined) bytes.fill(0);
      else allocations.read(processId, virtual, bytes);
    },
  }),
});
