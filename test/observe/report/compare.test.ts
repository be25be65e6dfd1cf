import { expect } from 'chai';
import { InputError } from '../../../src/base/errors.ts';
import { formatComparison } from '../../../src/cli/compare/text.ts';
import { compareReports, readComparableReport } from '../../../src/observe/report/compare.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const launch = (name, startNs, endNs) => ({ name, startNs, endNs, instructions: 10 });
const a = {
  formatVersion: 1,
  simulatedNs: 2000,
  instructions: 30,
  kernels: [launch('k', 0, 100), launch('k', 200, 500), launch('same', 600.1, 700.3)],
  stats: { 'l1v.hits': 100, 'l1v.misses': 10, 'l2.hits': 7 },
  config: { gpus: 1, components: { l1v: { size: '16KiB', replacement: 'lru' } }, connections: ['x -> y', 'y -> z'] },
};
const b = {
  ...a,
  simulatedNs: 1500,
  kernels: [launch('k', 0, 300), launch('same', 300.2, 400.4)],
  stats: { 'l1v.hits': 105, 'l1v.misses': 5, 'l2.hits': 7, 'mine.count': 3 },
  config: {
    gpus: 1,
    components: { l1v: { size: '32KiB', replacement: { use: 'srrip', bits: 2 } } },
    connections: ['y -> z', 'x -> mine'],
  },
};

describe('a comparison of two reports', () => {
  const folder = scratchFolder();

  it('lists what differs in config and outcome, the largest change first', () => {
    const lines = formatComparison(compareReports(a, b), ['A', 'B'], {}).split('\n');
    expect(lines.map((line) => line.split(/ {2,}/).join('|'))).to.deep.equal([
      'Config|A|B',
      'l1v.size|16KiB|32KiB',
      'l1v.replacement|lru|srrip',
      'x -> y|connected|-',
      'l1v.replacement.bits|-|2',
      'x -> mine|-|connected',
      '',
      'Outcome|A|B',
      'simulatedNs|2 µs|1.5 µs|-25%',
      'instructions|30|30|same',
      'launches|3|2|-33.3%',
      '',
      'Kernel time|A|B',
      'k|400 ns|300 ns|-25%',
      '',
      'Statistic|A|B',
      'mine.count|-|3',
      'l1v.misses|10|5|-50%',
      'l1v.hits|100|105|+5%',
    ]);
  });

  it('says so when nothing differs, also after a byte order mark', () => {
    const read = readComparableReport(folder.write('a.json', `\uFEFF${JSON.stringify(a)}`));
    expect(formatComparison(compareReports(a, read), ['A', 'B'], {})).to.match(/config are the same[^]*is the same\.$/);
  });

  it('refuses what is not a report', () => {
    const read = (contents) => () => readComparableReport(folder.write('bad.json', contents));
    expect(() => readComparableReport(folder.path('missing.json'))).to.throw(InputError, 'cannot read the report');
    expect(read('{"formatVersion": 1, ')).to.throw(InputError, 'not JSON');
    expect(read('null')).to.throw(InputError, 'not a report');
    expect(read(JSON.stringify({ ...a, kernels: [{}] }))).to.throw(InputError, '"kernels.0.name" is missing');
    expect(read('{"formatVersion": 2}')).to.throw(InputError, 'format version 2');
  });
});
