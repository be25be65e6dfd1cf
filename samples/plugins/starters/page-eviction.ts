import { definePolicy, PageEvictionPolicy, statistic, type Page } from 'gcnsim/component';

export default definePolicy(PageEvictionPolicy, {
  name: 'starter',
  description: 'Evicts a random page.',
  statistics: { decisions: statistic.counter('Victims chosen.') },
  create: (_, { statistics, random }) => {
    const pages = new Set<Page>();
    return {
      insert: (page): void => void pages.add(page),
      remove: (page): void => void pages.delete(page),
      victim: (): Page => {
        statistics.decisions.add();
        return [...pages][random.below(pages.size)];
      },
    };
  },
});
