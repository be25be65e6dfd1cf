import { definePolicy, FaultBatchingPolicy, statistic, type PageFault } from 'gcnsim/component';

export default definePolicy(FaultBatchingPolicy, {
  name: 'starter',
  description: 'Serves the faults of one GPU at a time.',
  statistics: { decisions: statistic.counter('Batches taken.') },
  create: (_, { statistics }) => ({
    waitPs: 0,
    take: <Fault extends PageFault>(waiting: readonly Fault[]): Fault[] => {
      statistics.decisions.add();
      return waiting.filter(({ gpu }) => gpu === waiting[0].gpu);
    },
  }),
});
