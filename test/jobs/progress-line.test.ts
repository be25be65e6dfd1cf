import { expect } from 'chai';
import { ProgressLine } from '../../src/jobs/progress-line.ts';

describe('the progress line', () => {
  const progress = {
    simulatedNs: 1500,
    instructions: 12345,
    kernelsLaunched: 3,
    kernelsEnded: 1,
    runningKernels: ['a'],
  };
  const writesOf = (output: object, timesMs: number[]) => {
    const writes: string[] = [];
    const line = new ProgressLine({ ...output, write: (text) => writes.push(text) });
    for (const timeMs of timesMs) line.update(progress, timeMs);
    line.erase();
    return writes;
  };

  it('stays silent on a short run', () => {
    expect(writesOf({ isTTY: true }, [50, 900])).to.deep.equal([]);
  });

  it("is redrawn within a terminal's width, and erased at the end", () => {
    expect(writesOf({ isTTY: true, columns: 12 }, [1000, 1100, 2000])).to.deep.equal([
      '\r\x1b[K1 s: 1.5 µs',
      '\r\x1b[K2 s: 1.5 µs',
      '\r\x1b[K',
    ]);
  });

  it('is a plain line every ten seconds in a log', () => {
    expect(writesOf({}, [2000, 10_000, 15_000])).to.deep.equal([
      '10 s: 1.5 µs simulated, 12,345 instructions, 1 of 3 kernels done, running a\n',
    ]);
  });
});
