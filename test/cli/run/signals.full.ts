import { spawnSync, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { packagePath } from '../../../src/base/package-root.ts';
import { cliPath, startGcnsim } from '../../support/cli.ts';
import { buildHip } from '../../support/hip-executable.ts';
import { requireTool } from '../../support/tools.ts';
import { saxpyFolder } from './saxpy-folder.ts';

const plugin = (action) => `import { definePolicy, ReplacementPolicy } from 'gcnsim/component';
const nap = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
let isFirst = true;
function touch() {
  if (!isFirst) return;
  isFirst = false;
  console.log('started');
  ${action}
}
export default definePolicy(ReplacementPolicy, { name: 'mine', description: 'Test.', create: () => ({ touch, victim: () => 0 }) });
`;
const LONG_RUN = ['run', 'matrix-multiply', '--param', 'm=1024', '--param', 'n=1024', '--set', 'cu.count=4'];
/** The naps spare the CPU. */
const FOREVER = 'for (;;) nap(20);';

/** Runs its arguments in a terminal, closes that once the run has started, and prints how the run ended. */
const CLOSE_TERMINAL = `import os, pty, sys
pid, terminal = pty.fork()
if pid == 0: os.execv(sys.argv[1], sys.argv[1:])
os.read(terminal, 100)
os.close(terminal)
print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))`;

describe('a signal', () => {
  const { folder, report } = saxpyFolder();
  const children: ChildProcess[] = [];
  beforeEach(() => rmSync(folder.path('r.json'), { force: true }));
  afterEach(() => children.splice(0).forEach((child) => child.kill('SIGKILL')));

  function argsWith(name, action, run = LONG_RUN) {
    folder.write(`${name}.ts`, plugin(action));
    folder.write(
      `${name}.yaml`,
      `{ extends: r9nano, plugins: [./${name}.ts], components: { l1v: { replacement: mine } } }`,
    );
    return [...run, '--config', `${name}.yaml`, '--report', 'r.json'];
  }

  async function start(args, env = process.env) {
    const child = startGcnsim(args, { cwd: folder.path(), env });
    children.push(child);
    const ended = Promise.all([once(child, 'exit'), text(child.stderr)]);
    await once(child.stdout, 'data');
    return { child, ended: ended.then(([[code, signal], stderr]) => ({ code, signal, stderr })) };
  }

  it('that arrives twice at once, as under npx, waits for a slow plugin and writes the report', async () => {
    const { child, ended } = await start(argsWith('slow', 'nap(2500);'));
    child.kill('SIGINT');
    await delay(2);
    child.kill('SIGINT');
    expect((await ended).code).to.equal(130);
    expect(report().partial).to.equal(true);
  });

  it('from a terminal that closes leaves the partial report', function () {
    const args = ['-c', CLOSE_TERMINAL, process.execPath, cliPath(), ...argsWith('quick', '')];
    const { stdout } = spawnSync(requireTool(this, 'python3'), args, { cwd: folder.path(), timeout: 50_000 });
    expect(String(stdout)).to.equal('129\n');
    expect(report().partial).to.equal(true);
  });

  it('is not what a reader sends by leaving: the run ends, and writes its report', async () => {
    const action = "nap(300); console.log('to nobody');";
    const { child, ended } = await start(argsWith('talking', action, ['run', 'fir', '--set', 'cu.count=4']));
    child.stdout.destroy();
    expect((await ended).code).to.equal(0);
    expect(report().processes[0].check).to.equal('passed');
  });

  it('ends a plugin that loops forever at the second Ctrl-C, and says where it was', async () => {
    folder.write('t.jsonl', 'old');
    const { child, ended } = await start([
      ...argsWith('busy', 'for (;;);'),
      '--stats-every=1us',
      '--stats-file=t.jsonl',
    ]);
    for (const _ of [1, 2]) await delay(500).then(() => child.kill('SIGINT'));
    const { signal, stderr } = await ended;
    expect(signal).to.equal('SIGINT');
    expect(stderr).to.include('busy.ts:8');
    expect(readdirSync(folder.path()).filter((name) => name.startsWith('.gcnsim'))).to.be.empty;
  });

  it('ends such a plugin at the first SIGTERM or SIGHUP, also one that loops as it loads', async () => {
    const loading = argsWith('loading', '');
    folder.write('loading.ts', `${plugin(FOREVER)} touch();`);
    const runs = await Promise.all([start(argsWith('stuck', FOREVER)), start(loading)]);
    runs[0].child.kill('SIGTERM');
    runs[1].child.kill('SIGHUP');
    const ends = await Promise.all(runs.map(({ ended }) => ended));
    expect(ends.map(({ signal }) => signal)).to.deep.equal(['SIGTERM', 'SIGHUP']);
  });

  it('that ends exec by force takes the program with it, and its temporary folder', async function () {
    const program = await buildHip(this, packagePath('test', 'packaging', 'answer.hip'), ['gfx803']);
    // The shell ignores signals, and has no connection to the simulator that could tell it of the end.
    const script = `trap '' INT TERM HUP; "$0"; while :; do sleep 0.1; done`;
    const args = argsWith('hosted', FOREVER, ['exec', '--set', 'cu.count=4']);
    const TMPDIR = dirname(folder.write('temporary/other', ''));
    const env = { ...process.env, TMPDIR, XDG_CACHE_HOME: packagePath('.cache') };
    const { child, ended } = await start([...args, '--', 'sh', '-c', script, program], env);
    for (const _ of [1, 2]) await delay(500).then(() => child.kill('SIGINT'));
    // Standard error closes only once every process that shares it has ended.
    expect((await ended).signal).to.equal('SIGINT');
    expect(readdirSync(TMPDIR).filter((name) => name.startsWith('gcnsim'))).to.be.empty;
  });
});
