import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, truncateSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { packagePath } from '../../src/base/package-root.ts';
import { cliPath, gcnsim, startGcnsim } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch-folder.ts';
import { mockSlurm } from './slurm/slurm-mocks.ts';
import { rowsIn, until, writeWorkloads } from './study.ts';

const BLOCK_BYTES = 512;
const LOOPING_PLUGIN = `import { writeFileSync } from 'node:fs';
import { definePolicy, ReplacementPolicy } from 'gcnsim/component';
export default definePolicy(ReplacementPolicy, {
  name: 'stuck', description: 'Never returns.',
  create: () => ({ touch() { writeFileSync('run.pid', String(process.pid)); for (;;); }, victim: () => 0 }),
});`;

describe('a sweep in trouble', function () {
  this.timeout(180_000);
  const folder = scratchFolder();
  const env = { ...process.env, XDG_CACHE_HOME: packagePath('.cache') };
  before(() => writeWorkloads(folder));

  const textOf = (name) => readFileSync(folder.path(name), 'utf8');
  const argsFor = (name, text) => ['sweep', folder.write(`${name}.sweep.yaml`, text), '--out', folder.path(name)];
  const rowsOf = (name) => rowsIn(folder.path(`${name}/results.csv`));
  const SMALL = 'vary: { cu.count: [1] }';

  describe('under a limit on the size of files', () => {
    function limited(limitBytes, args, variables = {}) {
      const words = ['-c', 'ulimit -f "$0" && exec "$@"', `${Math.floor(limitBytes / BLOCK_BYTES)}`];
      const options = { encoding: 'utf8', env: { ...env, ...variables } } as const;
      const { status, stderr } = spawnSync('sh', [...words, process.execPath, cliPath(), ...args], options);
      expect(status, stderr).to.equal(74);
      expect(stderr).not.to.match(/^\s+at /m);
      expect(readdirSync(args[3], { recursive: true }).join()).not.to.match(/\.gcnsim-|\.part/);
      return stderr;
    }

    it('names what it cannot write, keeps the old files, and reuses nothing that is cut short', () => {
      const args = argsFor('cut', `workloads: [./good.yaml]\n${SMALL}`);
      expect(limited(0, args)).to.contain("cannot write the sweep's lock");
      expect(limited(BLOCK_BYTES, args)).to.contain("config.json: cannot write the run's config");
      // Room for the config, and not for the report.
      expect(limited(28 * 1024, args)).to.match(/write-failed\. .*report\.json: cannot write/);

      expect(gcnsim(args).stderr).to.contain('1 to run');
      const good = ['csv', 'html'].map((kind) => textOf(`cut/results.${kind}`));
      expect(limited(BLOCK_BYTES, args)).to.match(/results\.csv: cannot write[^]*results\.html: cannot write/);
      expect(['csv', 'html'].map((kind) => textOf(`cut/results.${kind}`))).to.deep.equal(good);

      truncateSync(folder.path(`cut/${rowsOf('cut')[0].run}/report.json`), 1000);
      expect(gcnsim(args).stderr).to.contain('1 to run');
    });

    it("does not take half of a program's output for all of it", () => {
      const args = argsFor('talker', `workloads: [{ exec: [sh, -c, 'seq 100000 >/dev/stdout; true'] }]\n${SMALL}`);
      gcnsim(['exec', '--', 'true'], { env });
      expect(limited(2 ** 18, args)).to.contain("output.txt: cannot write the run's output");
      expect(gcnsim(args, { env }).stderr).to.contain('1 to run');
      expect(textOf(`talker/${rowsOf('talker')[0].run}/output.txt`).split('\n')).to.have.length(100_001);
    });

    it('starts nothing from half a snapshot', () => {
      folder.write('table.bin', new Uint8Array(2 ** 16));
      folder.write('long.ts', `export const table = './table.bin';\n${LOOPING_PLUGIN}`);
      folder.write('long.yaml', 'extends: r9nano\nplugins: [./long.ts]');
      const args = argsFor('snapshot', 'workloads: [./good.yaml]\nconfig: long.yaml');
      expect(limited(2 ** 15, args)).to.contain('table.bin: cannot write the snapshot');
    });
  });

  it('writes the other files when a result or a job script cannot be written', () => {
    const args = argsFor('blocked', `workloads: [{ exec: [sh, -c, 'cd blocked/runs/* && mkdir result.json'] }]`);
    const { status, stderr } = gcnsim(args, { env });
    expect([status, rowsOf('blocked')[0].status]).to.deep.equal([74, 'ok']);
    expect(stderr).to.contain("result.json: cannot write the run's result");

    folder.write('queued/slurm/task.sh/file', '');
    const options = { env: { ...env, ...mockSlurm(folder, 'jobs') } };
    const queued = gcnsim([...argsFor('queued', 'workloads: [./good.yaml]'), '--executor', 'slurm'], options);
    expect([queued.status, textOf('jobs')]).to.deep.equal([74, '']);
    expect(queued.stderr).to.contain('task.sh: cannot write the job script');
  });

  describe('that is stopped', () => {
    const isAlive = (pid) => spawnSync('grep', ['-q', '^State:.[^Z]', `/proc/${pid}/status`]).status === 0;
    const pidIn = async (name) => (await until(() => existsSync(folder.path(name)) && textOf(name)), +textOf(name));
    async function expectToEnd(pid) {
      for (let turn = 0; turn < 200 && isAlive(pid); turn++) await delay(100);
      const hasSurvived = isAlive(pid);
      if (hasSurvived) process.kill(pid, 'SIGKILL');
      expect(hasSurvived).to.equal(false);
    }
    function startStuck(name) {
      for (const file of ['good.yaml', 'queues.hsaco', 'x.bin'])
        folder.write(`${name}/${file}`, readFileSync(folder.path(file)));
      folder.write(`${name}/stuck.ts`, LOOPING_PLUGIN);
      folder.write(
        `${name}/c.yaml`,
        'extends: r9nano\nplugins: [./stuck.ts]\ncomponents: { l1v: { replacement: stuck } }',
      );
      return startGcnsim(argsFor(`${name}/out`, `workloads: [./good.yaml]\nconfig: c.yaml\n${SMALL}`));
    }

    it('leaves no run whose plugin loops, after kill -9', async () => {
      const sweep = startStuck('killed');
      const run = await pidIn('killed/run.pid');
      sweep.kill('SIGKILL');
      await expectToEnd(run);
    });

    it('leaves no program, even in a process group of its own, after kill -9', async () => {
      const program = `{ exec: [timeout, '100', sh, -c, 'trap "" TERM; echo $$ >program.pid; exec sleep 100'] }`;
      const sweep = startGcnsim(argsFor('orphan', `workloads: [${program}]\n${SMALL}`), { env });
      const pid = await pidIn('program.pid');
      sweep.kill('SIGKILL');
      await expectToEnd(pid);
    });

    it('ends at a second Ctrl-C, and does not wait for its run', async () => {
      const sweep = startStuck('twice');
      const exit = once(sweep, 'exit');
      const run = await pidIn('twice/run.pid');
      sweep.kill('SIGINT');
      // Sooner, and a busy machine could deliver the two together, as npx does with one.
      await delay(800);
      sweep.kill('SIGINT');
      // A sweep that sat out its run's grace would write its table, and exit with 130.
      expect([...(await exit), existsSync(folder.path('twice/out/results.csv'))]).to.deep.equal([
        null,
        'SIGINT',
        false,
      ]);
      await expectToEnd(run);
    });

    it('writes its table after SIGHUP, with nobody left to read its messages', async () => {
      const sweep = startStuck('closed');
      const run = await pidIn('closed/run.pid');
      const [key] = readdirSync(folder.path('closed/out/runs'));
      const draft = folder.write(`closed/out/runs/${key}/.gcnsim-draft`, '');
      for (const stream of [sweep.stdout, sweep.stderr]) stream.destroy();
      sweep.kill('SIGHUP');
      const [code] = await once(sweep, 'exit');
      expect([code, rowsOf('closed/out')[0].status, existsSync(draft)]).to.deep.equal([129, 'pending', false]);
      await expectToEnd(run);
    });
  });
});
