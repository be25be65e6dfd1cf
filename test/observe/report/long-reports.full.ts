import { constants } from 'node:buffer';
import { statSync } from 'node:fs';
import { expect } from 'chai';
import { writeReport } from '../../../src/index.ts';
import { gcnsim } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

describe('gcnsim compare', () => {
  const folder = scratchFolder();
  const launch = { name: 'k', startNs: 0, endNs: 10, instructions: 1 };
  const report = { formatVersion: 1, mode: 'timing', simulatedNs: 50, instructions: 1, kernels: [launch], stats: {} };
  const write = (name, changes) => writeReport({ ...report, ...changes }, folder.path(name));
  const compare = (...args) => gcnsim(['compare', 'a.json', ...args], { cwd: folder.path() });
  before(() => write('a.json', {}));

  it('reads a report that is longer than any string', async () => {
    const padded = { ...launch, stats: { ['x'.repeat(2 ** 19)]: 1 } };
    await write('long.json', { kernels: Array.from({ length: 1024 }, () => padded) });
    expect(statSync(folder.path('long.json')).size).to.be.above(constants.MAX_STRING_LENGTH);
    expect(JSON.parse(compare('long.json', '--json').stdout).kernelNs).to.deep.equal([{ key: 'k', a: 10, b: 10_240 }]);
  });

  it('exits with 2 for runs that are not alike', async () => {
    await write('functional.json', { mode: 'functional' });
    const { status, stdout, stderr } = compare('functional.json', '--json');
    expect(status).to.equal(2);
    expect(stderr).to.contain('a.json is timed in full; functional.json is functional');
    expect(JSON.parse(stdout).totals[0]).to.deep.equal({ key: 'simulatedNs' });
  });
});
