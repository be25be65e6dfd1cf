import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { cliPath, gcnsim } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { rowsIn, until, writeWorkloads } from '../study.ts';
import { slurmCluster } from './slurm-cluster.ts';

const HOSTILE = `a b;'"$(touch injected)\`touch injected\``;

describe('gcnsim sweep --executor slurm', function () {
  this.timeout(300_000);
  const cluster = slurmCluster();
  const folder = scratchFolder();
  before(() => writeWorkloads(folder));

  const commandFor = (name, text, ...flags) => {
    const file = folder.write(`${name}.sweep.yaml`, text);
    return [process.execPath, cliPath(), 'sweep', file, '--out', folder.path(name), '--executor', 'slurm', ...flags];
  };
  const statusesIn = (name) => rowsIn(folder.path(`${name}/results.csv`)).map(({ status }) => status);
  const running = () => cluster.run('squeue', '--noheader', '--states=RUNNING', '--format=%i').stdout.trim();

  it('gives the table of a local sweep, in arrays of MaxArraySize, and keeps names as data', () => {
    const name = `${HOSTILE} 100%j`;
    const text = `workloads: [./good.yaml, ./faulty.yaml]\nvariants: { stock: {}, ${JSON.stringify(HOSTILE)}: { cu.count: 2 } }`;
    const flags = ['--partition', 'other', '--time', '5:00', '--memory', '1GiB', '--jobs', '2'];
    const { status, stderr } = cluster.run(...commandFor(name, text, ...flags));
    expect(status, stderr).to.equal(3);
    expect(stderr.match(/Submitted \d run/g)).to.deep.equal(['Submitted 3 run', 'Submitted 1 run']);
    const jobs = cluster.run('squeue', '--noheader', '--states=all', '--array', '--format=%P %l %m').stdout;
    expect(jobs).to.equal('other 5:00 1G\n'.repeat(4));

    gcnsim(['sweep', folder.path(`${name}.sweep.yaml`), '--out', folder.path('local')]);
    const [local, remote] = ['local', name].map((out) => readFileSync(folder.path(`${out}/results.csv`), 'utf8'));
    expect(remote).to.equal(local);
    expect(statusesIn(name)).to.deep.equal(['ok', 'ok', 'fault', 'fault']);
    expect(
      readdirSync(folder.path(), { recursive: true }).filter((file) => /(^|\/)injected$/.test(file)),
    ).to.deep.equal([]);
  });

  it('outlives its command, resubmits a task that is lost, and is collected later', async () => {
    const text = `workloads: [{ exec: [sh, -c, 'touch started; until [ -e go ]; do sleep 0.1; done'] }]`;
    const command = commandFor('later', text);
    const submitter = cluster.start(...command);
    await until(() => existsSync(folder.path('started')));
    submitter.kill('SIGKILL');
    await once(submitter, 'exit');
    expect(cluster.run(...command, '--no-wait').stderr).not.to.contain('Submitted');
    expect(statusesIn('later')).to.deep.equal(['pending']);

    cluster.run('scancel', running());
    await until(() => cluster.run('squeue', '--noheader').stdout === '');
    folder.write('go', '');
    expect(cluster.run(...command, '--no-wait').stderr).to.contain('Submitted 1 run');
    await until(() => cluster.run('squeue', '--noheader').stdout === '');
    expect(cluster.run(...command))
      .to.include({ status: 0 })
      .and.to.have.property('stderr')
      .not.to.contain('Submitted');
    expect(statusesIn('later')).to.deep.equal(['ok']);
  });

  it("gives a row to a task that passes Slurm's time limit", async () => {
    const sweep = cluster.start(...commandFor('late', 'workloads: [{ exec: [sleep, 1000] }]', '--time', '5'));
    await until(running);
    cluster.run('scontrol', 'update', `JobId=${running()}`, 'EndTime=now+1');
    expect(await once(sweep, 'exit')).to.deep.equal([3, null]);
    expect(statusesIn('late')).to.deep.equal(['timeout']);
  });

  it('gives up on a task that never gives a result, and passes on a refusal of sbatch', () => {
    const text = 'workloads: [./good.yaml]';
    const refused = cluster.run(...commandFor('doomed', text, '--partition', 'none'));
    expect(refused)
      .to.include({ status: 2 })
      .and.to.have.property('stderr')
      .that.matches(/sbatch failed: .*partition/);
    // Slurm fails a task whose log it cannot open.
    const { stderr } = cluster.run(...commandFor('doomed', text, `--sbatch=--output=${folder.path('x.bin/log')}`));
    expect(stderr.match(/Submitted 1 run/g)).to.have.length(3);
    expect(stderr).to.contain('lost. Submitted 3 times, and the last is FAILED');
  });
});
