import { expect } from 'chai';
import { calibrate } from '../../../../src/runtime/long-runs/sampling/calibration.ts';

const around = (mean: number, values: number[]) => ({ deviations: values.map((value) => value - mean), slack: 1e-9 });
const expectWeights = (actual: number[], expected: number[]) =>
  expected.forEach((weight, item) => expect(actual[item]).to.be.closeTo(weight, 1e-4));

describe('calibration of weights', () => {
  it('rakes a table to its margins, and keeps its odds ratio', () => {
    // With margins of a half, the odds ratio of 4 leaves 1/3 on the diagonal.
    const weights = calibrate([1, 1, 1, 4], [around(0.5, [0, 0, 1, 1]), around(0.5, [0, 1, 0, 1])]);
    expectWeights(weights, [1 / 3, 1 / 6, 1 / 6, 1 / 3]);
  });

  it('goes as far as it can to a mean that is out of reach, without an item that has no weight', () => {
    expectWeights(calibrate([9, 1, 0], [around(3, [1, 2, 3])]), [0, 1, 0]);
  });

  it('takes a constraint that repeats another', () => {
    expectWeights(calibrate([1, 1], [around(1, [0, 4]), around(2, [0, 8])]), [0.75, 0.25]);
  });
});
