import { definePolicy, DramSchedulerPolicy, statistic } from 'gcnsim/component';

export default definePolicy(DramSchedulerPolicy, {
  name: 'starter',
  description: 'Takes the oldest read that hits an open row, or else the oldest access.',
  statistics: { decisions: statistic.counter('Accesses chosen.') },
  create: (channel, { statistics }) => ({
    choose: (queue): number => {
      statistics.decisions.add();
      return Math.max(
        0,
        queue.findIndex((access) => !access.isWrite && channel.isRowHit(access)),
      );
    },
  }),
});
