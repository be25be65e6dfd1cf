import { defineService, type Service } from '../../declaration/service.ts';
import { AllocationsService } from '../memory/allocations.ts';
import type { PageTables } from './page.ts';
import { SystemPageTables } from './paging/page-tables.ts';

/** A service with the page tables of every process. Pages are looked up, migrated and replicated through it. */
export const PageTablesService: Service<PageTables> = defineService({
  name: 'page-tables',
  description:
    'The page tables of every process, through which pages are looked up, migrated, replicated and shot down.',
  inject: { allocations: AllocationsService },
  create: ({ services, config }) => new SystemPageTables(services.allocations, config.gpus),
});
