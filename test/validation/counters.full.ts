import { expect } from 'chai';
import { countCopy, countedConfigs, shortOnMi210 } from './counters.ts';

describe("The profiler's counters", () => {
  for (const config of countedConfigs) {
    const short = config === 'mi210' ? shortOnMi210 : [];
    const exceptions = short.length > 0 ? `, but for ${short.join(' and ')} within 7%` : '';
    it(`of a copy on ${config} are within 2% of the card's${exceptions}`, async () => {
      const isOff = ({ name, measured, simulated }) =>
        Math.abs(simulated - measured) > (short.includes(name) ? 0.07 : 0.02) * measured;
      expect((await countCopy(config)).filter(isOff)).to.deep.equal([]);
    }).timeout(300_000);
  }
});
