import { expect } from 'chai';
import { figures, simulate } from './figures.ts';

describe('simulated time is within 10% of real GPUs', () => {
  for (const figure of figures) {
    it(`${figure.config}: ${figure.name}`, async () => {
      expect(await simulate(figure)).to.be.closeTo(figure.measured, figure.measured / 10);
    });
  }
});
