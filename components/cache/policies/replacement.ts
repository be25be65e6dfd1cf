import { definePolicy, ReplacementPolicy } from 'gcnsim/component';
import { RecencyList } from './recency-list.ts';

export const lru = definePolicy(ReplacementPolicy, {
  name: 'lru',
  description: 'Evicts the line that has gone unused for longest.',
  create: (geometry) => new RecencyList(geometry, true),
});

export const fifo = definePolicy(ReplacementPolicy, {
  name: 'fifo',
  description: 'Evicts the line that was filled first.',
  create: (geometry) => new RecencyList(geometry, false),
});

export const random = definePolicy(ReplacementPolicy, {
  name: 'random',
  description: "Evicts a line at random, from the config's seed.",
  create: ({ ways }, context) => ({
    ignoresCandidates: true,
    touch: (): void => {},
    victim: (): number => context.random.below(ways),
  }),
});
