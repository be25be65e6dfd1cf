import { definePolicy, WalkOrderPolicy, statistic } from 'gcnsim/component';

export default definePolicy(WalkOrderPolicy, {
  name: 'starter',
  description: 'Starts the newest walk first.',
  statistics: { decisions: statistic.counter('Walks chosen.') },
  create: (_, { statistics }) => ({
    choose: (queue): number => {
      statistics.decisions.add();
      return queue.length - 1;
    },
  }),
});
