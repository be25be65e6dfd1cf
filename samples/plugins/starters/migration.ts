import { definePolicy, MigrationPolicy, statistic, type FaultAction } from 'gcnsim/component';

export default definePolicy(MigrationPolicy, {
  name: 'starter',
  description: 'Moves a page to a GPU that faults on a write, and lets readers reach it where it is.',
  statistics: { decisions: statistic.counter('Faults decided.') },
  create: (_, { statistics }) => ({
    onFault: ({ isWrite }): FaultAction => {
      statistics.decisions.add();
      return isWrite ? 'migrate' : 'map';
    },
  }),
});
