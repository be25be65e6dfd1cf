import { definePolicy, PagePrefetchPolicy, statistic } from 'gcnsim/component';

export default definePolicy(PagePrefetchPolicy, {
  name: 'starter',
  description: 'Brings the pages on both sides of one that faulted.',
  statistics: { decisions: statistic.counter('Faults seen.') },
  create: (_, { statistics }) => ({
    addressesFor: ({ page: { address, sizeBytes } }): number[] => {
      statistics.decisions.add();
      return [address - 1, address + sizeBytes];
    },
  }),
});
