import { existsSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { InputError } from '../../../src/base/errors.ts';
import { simulate } from '../../../src/jobs/simulate.ts';
import { atPlace } from '../../../src/workload/place.ts';
import { kernelFile } from '../../support/simulate.ts';
import { saxpyFolder } from './saxpy-folder.ts';

describe('bad input that only the run finds', () => {
  const { folder, workload, run } = saxpyFolder();

  it('leaves the old traces, series and report if no instruction has run', () => {
    const outputs = { trace: 't.pb', 'instruction-trace': 'i.txt', 'stats-file': 's.csv', report: 'r.json' };
    const flags = Object.entries(outputs).map(([flag, file]) => `--${flag}=${file}`);
    const files = Object.values(outputs);
    for (const mistake of [
      [workload({ launch: { kernel: 'saxpi' } }, 'bad.json')],
      [workload(), '--trace-component=l9'],
    ]) {
      for (const file of files) folder.write(file, 'old');
      const { status, stderr } = run(...mistake, ...flags, '--stats-every=1us', '--trace=new.jsonl');
      expect(status, stderr).to.equal(2);
      expect(files.map((file) => readFileSync(folder.path(file), 'utf8'))).to.deep.equal(files.map(() => 'old'));
      expect(existsSync(folder.path('new.jsonl'))).to.equal(false);
    }
  });

  it('gives a partial report of the work before it, and is the outcome of each program that it stops', async () => {
    const refused = async (host) => {
      const kernel = (await host.loadModule(kernelFile('queues'))).kernel('iota');
      const args = [host.allocate('u32', 64), 0];
      host.launch(kernel, { grid: 64, workgroup: 64, args });
      await host.synchronize();
      host.launch(kernel, { grid: 4096, workgroup: 4096, args });
    };
    const bystander = (host) => atPlace('bystander:', () => host.sleep(1e9));
    const programs = [refused, bystander].map((each) => ({ name: each.name, run: each }));
    const { report, outcomes } = await simulate(programs, { mode: 'functional' }, new AbortController());
    expect([report.partial, report.kernels.map(({ name }) => name)]).to.deep.equal([true, ['iota']]);
    const [first, second] = outcomes.map((outcome: any) => outcome.reason);
    expect(first).to.be.instanceOf(InputError).and.to.equal(second);
    expect(first.message).to.match(/^iota: .*4096/);
  });
});
