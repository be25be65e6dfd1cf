import { definePolicy, parameter, ReplacementPolicy } from 'gcnsim/component';

export default definePolicy(ReplacementPolicy, {
  name: 'bimodal',
  description: 'LRU, but most new lines start as the least recently used.',
  parameters: { epsilon: parameter.number('The share that start as the most recent.', { default: 0.03, max: 1 }) },
  create: ({ sets, ways }, { parameters, random }) => {
    const lastUse = Array.from({ length: sets }, () => new Float64Array(ways));
    let now = 0;
    return {
      touch: (set, way) => (lastUse[set][way] = ++now),
      insert: (set, way) => (lastUse[set][way] = random.fraction() < parameters.epsilon ? ++now : 0),
      victim: (set) => lastUse[set].indexOf(Math.min(...lastUse[set])),
    };
  },
});
