import { definePolicy, PagePlacementPolicy, statistic, type MemoryLocation } from 'gcnsim/component';

export default definePolicy(PagePlacementPolicy, {
  name: 'starter',
  description: 'Leaves a page on the host if its first access is a read, and otherwise gives it to the writer.',
  statistics: { decisions: statistic.counter('Pages placed.') },
  create: (_, { statistics }) => ({
    homeOf: ({ gpu, isWrite }): MemoryLocation => {
      statistics.decisions.add();
      return isWrite ? gpu : 'host';
    },
  }),
});
