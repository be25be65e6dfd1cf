import { definePolicy, WorkGroupPartitionPolicy, statistic } from 'gcnsim/component';

export default definePolicy(WorkGroupPartitionPolicy, {
  name: 'starter',
  description: 'Deals out the work-groups of a 2D grid like the squares of a chessboard.',
  statistics: { decisions: statistic.counter('Work-groups given to a GPU.') },
  create: (_, { statistics }) => ({
    partOf: (index, { workGroups: [columns], parts }): number => {
      statistics.decisions.add();
      return ((index % columns) + Math.floor(index / columns)) % parts;
    },
  }),
});
