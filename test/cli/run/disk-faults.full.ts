import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { packagePath } from '../../../src/base/package-root.ts';
import { readTrace } from '../../../src/observe/trace/read-trace.ts';
import { cliPath, gcnsim } from '../../support/cli.ts';
import { buildHip } from '../../support/hip-executable.ts';
import { requireCompiler, requireTool } from '../../support/tools.ts';
import { LENGTH, saxpyFolder } from './saxpy-folder.ts';

const OLD = 'the old file';
const SMALL = ['--set', 'cu.count=4'];
const SOURCE = 'kernel void saxpy(global float *x, global float *y, float a) { y[0] = a; }';

describe('a disk that fails', () => {
  const { folder, workload, report } = saxpyFolder();
  const text = (name) => readFileSync(folder.path(name), 'latin1');
  const list = (name) => readdirSync(folder.path(name)).toSorted();
  const onFullDisk = (roomBytes, args, env = {}) => {
    const preload = `--import ${JSON.stringify(join(import.meta.dirname, 'full-disk.mjs'))}`;
    const settings = { NODE_OPTIONS: preload, FULL_DISK_BYTES: String(roomBytes), ...env };
    return gcnsim(args, { cwd: folder.path(), env: { ...process.env, ...settings } });
  };
  /** "$@" is the command. */
  const inShell = (script, args, launcher = ['bash']) => {
    const words = [...launcher.slice(1), '-c', script, 'bash', process.execPath, cliPath(), ...args];
    return spawnSync(launcher[0], words, {
      cwd: folder.path(),
      encoding: 'utf8',
      timeout: 50_000,
      killSignal: 'SIGKILL',
    });
  };
  const expectPlainFailure = ({ status, stderr }, code, ...parts) => {
    expect(status, stderr).to.equal(code);
    for (const part of parts) expect(stderr).to.include(part);
    expect(stderr).not.to.match(/\n +at |\.gcnsim-/);
  };
  const countCutShort = (name) => {
    let isCutShort = false;
    const { length } = [...readTrace(folder.path(name), () => (isCutShort = true))];
    expect(isCutShort, name).to.equal(true);
    return length;
  };

  beforeEach(() => {
    for (const name of ['full', 'free']) {
      rmSync(folder.path(name), { recursive: true, force: true });
      mkdirSync(folder.path(name));
    }
  });

  const OUTPUTS = 'a.json b.csv c.html d.pb e.jsonl f.pftrace g.txt h.csv i.ckpt x.npy y.bin'.split(' ');
  /** A run with every kind of output, of which `failing` lie in `full`, where old files have their names. */
  function everyOutput(failing) {
    const paths = OUTPUTS.map((name) => `${failing.includes(name) ? 'full' : 'free'}/${name}`);
    for (const name of failing) folder.write(`full/${name}`, OLD);
    const [json, csv, html, pb, jsonl, perfetto, wave, series, checkpoint, x, y] = paths;
    const buffers = {
      x: { type: 'f32', file: 'x.bin', save: `../${x}` },
      y: { type: 'f32', length: LENGTH, fill: 1, save: `../${y}` },
    };
    return [
      ['run', workload({ buffers }), ...SMALL, '--report', json, '--report', csv, '--report', html],
      ['--trace', pb, '--trace', jsonl, '--trace', perfetto, '--instruction-trace', wave],
      ['--stats-every', '1us', '--stats-file', series, '--checkpoint', checkpoint, '--checkpoint-at', '0'],
    ].flat();
  }

  const isWhole = {
    'a.json': (name) => report(name).partial === false,
    'b.csv': (name) => text(name).includes('saxpy') && text(name).endsWith('\n'),
    'c.html': (name) => text(name).includes('</html>'),
    'd.pb': (name) => [...readTrace(folder.path(name), () => expect.fail(name))].length > 0,
    'e.jsonl': (name) => text(name).endsWith('{"complete":true}\n'),
    'f.pftrace': (name) => text(name).includes('Read'),
    'g.txt': (name) => text(name).includes('s_endpgm'),
    'h.csv': (name) => text(name).split('\n').length > 3,
    'i.ckpt': (name) => text(name).length > 4 * LENGTH,
    'x.npy': (name) => readFileSync(folder.path(name)).subarray(-4).readFloatLE() === LENGTH - 1,
    'y.bin': (name) => readFileSync(folder.path(name)).readFloatLE(4 * (LENGTH - 1)) === 2.5 * (LENGTH - 1) + 1,
  };

  // Each output fails in one of these, and has to outlive the failure of those before it in the other.
  for (const parity of [0, 1]) {
    const failing = OUTPUTS.filter((_, index) => index % 2 === parity);
    it(`keeps the old ${failing.join(', ')}, and writes all else`, () => {
      const result = onFullDisk(100, everyOutput(failing));
      expectPlainFailure(result, 74, 'no space left');
      expect(result.stdout).to.include('Simulated time');
      for (const name of failing) {
        expect(result.stderr.split(`full/${name}: cannot write`), name).to.have.length(2);
        expect(text(`full/${name}`), name).to.equal(OLD);
      }
      expect(list('full')).to.deep.equal(failing);
      expect(list('free')).to.deep.equal(OUTPUTS.filter((name) => !failing.includes(name)));
      for (const name of list('free')) expect(isWhole[name](`free/${name}`), name).to.equal(true);
    });
  }

  it('keeps every old file under ulimit -f', function () {
    requireTool(this, 'bash');
    const result = inShell('ulimit -f 1; exec "$@"', everyOutput(OUTPUTS));
    expectPlainFailure(result, 74, ...OUTPUTS.map((name) => `full/${name}: cannot write`), 'ulimit -f');
    expect(list('full')).to.deep.equal(OUTPUTS);
    for (const name of OUTPUTS) expect(text(`full/${name}`), name).to.equal(OLD);
  });

  it('replaces every old file when nothing fails, and leaves nothing else', () => {
    expect(onFullDisk(1e9, everyOutput(OUTPUTS)).status).to.equal(0);
    expect(list('full')).to.deep.equal(OUTPUTS);
    for (const name of OUTPUTS) expect(isWhole[name](`full/${name}`), name).to.equal(true);
  });

  it('leaves the start of traces and of a time series readable, beside any old file', () => {
    for (const name of ['full/old.pb', 'full/old.partial.pb']) folder.write(name, OLD);
    const traces = ['old.pb', 'new.jsonl'].flatMap((name) => ['--trace', `full/${name}`]);
    const series = ['--stats-every', '20ns', '--stats-file', 'full/s.jsonl'];
    const result = onFullDisk(200_000, ['run', 'fir', '--param', 'length=8k', ...SMALL, ...traces, ...series]);
    expectPlainFailure(result, 74, 'old.partial2.pb');
    expect(result.stdout).to.match(/Check +passed/);
    expect([text('full/old.pb'), text('full/old.partial.pb')]).to.deep.equal([OLD, OLD]);
    for (const name of ['old.partial2.pb', 'new.jsonl']) expect(countCutShort(`full/${name}`)).to.be.above(100);
    const rows = text('full/s.jsonl').trimEnd().split('\n');
    expect(rows.map((row) => JSON.parse(row).endNs).slice(0, 2)).to.deep.equal([20, 40]);
  });

  it('has room for the report on a real disk that a trace has filled', function () {
    const [launcher, mount] = [['unshare', '-rm', 'bash'], 'mount -t tmpfs -o size=700k tmpfs full'];
    // Not every machine lets a test mount, and the injected faults stand in there.
    if (inShell(mount, [], launcher).status !== 0) this.skip();
    const args = ['run', 'fir', ...SMALL, '--trace', 'full/t.pb', '--report', 'full/r.json'];
    const result = inShell(`${mount}; "$@"; code=$?; cp -a full/. free; exit $code`, args, launcher);
    expectPlainFailure(result, 74, 'full/t.pb: cannot write the trace (ENOSPC');
    expect(list('free')).to.deep.equal(['r.json', 't.pb']);
    expect(report('free/r.json').processes[0].check).to.equal('passed');
    expect(countCutShort('free/t.pb')).to.be.above(1000);
  });

  it('keeps the reports of a run that never reaches its checkpoint', () => {
    const outputs = ['--checkpoint', 'free/c', '--checkpoint-at', '5', '--report', 'free/r.json'];
    expectPlainFailure(onFullDisk(0, ['run', workload(), '--mode', 'functional', ...outputs]), 2, 'free/c');
    expect(report('free/r.json').kernels).to.have.length(1);
  });

  it('keeps the old file of a converted trace', () => {
    expect(onFullDisk(0, ['run', workload(), ...SMALL, '--trace', 'free/t.pb']).status).to.equal(0);
    folder.write('full/t.jsonl', OLD);
    expectPlainFailure(onFullDisk(1000, ['trace', 'free/t.pb', '-o', 'full/t.jsonl']), 74, 'full/t.jsonl');
    expect([list('full'), text('full/t.jsonl')]).to.deep.equal([['t.jsonl'], OLD]);
  });

  it('leaves no half of a new plugin', () => {
    expectPlainFailure(onFullDisk(5000, ['new', 'replacement', 'full/mine']), 74, 'full/mine/');
    expect(list('full')).to.be.empty;
  });

  it('keeps the old code object', async function () {
    await requireCompiler(this, 'clang-19', 'gfx803');
    folder.write('full/k.hsaco', OLD);
    const args = ['compile', folder.write('k.cl', SOURCE), '-o', 'full/k.hsaco'];
    expectPlainFailure(onFullDisk(100, args), 74, 'full/k.hsaco');
    expect([list('full'), text('full/k.hsaco')]).to.deep.equal([['k.hsaco'], OLD]);
  });

  it('caches no half of the HIP library', async function () {
    const program = await buildHip(this, packagePath('test', 'packaging', 'answer.hip'), ['gfx803']);
    expectPlainFailure(onFullDisk(100, ['exec', '--', program], { XDG_CACHE_HOME: folder.path('full') }), 74, 'full/');
    expect(list('full/gcnsim')).to.be.empty;
  });

  describe('as standard output or error', () => {
    before(function () {
      requireTool(this, 'bash');
    });
    const fir = ['run', 'fir', '--param', 'length=64', '--mode', 'functional', '--report', 'free/r.json'];

    it('gives a plain message for a full device, and the report', () => {
      expectPlainFailure(inShell('"$@" >/dev/full', fir), 74, 'standard output (ENOSPC');
      expect(report('free/r.json').partial).to.equal(false);
      expect(inShell('"$@" >/dev/full 2>&1', ['--version']).status).to.equal(74);
    });

    it('notices a short write to a file', () => {
      const result = inShell('ulimit -f 1; exec "$@" >free/out', ['config', 'show']);
      expectPlainFailure(result, 74, 'standard output (EFBIG');
    });

    it('refuses a device as an output, also behind a link', () => {
      symlinkSync('/dev/full', folder.path('free/r.json'));
      expectPlainFailure(inShell('"$@"', fir), 2, 'free/r.json', 'not a regular file');
    });
  });

  describe('as the temporary folder', () => {
    const run = (args) =>
      gcnsim(args, {
        cwd: folder.path(),
        env: { ...process.env, TMPDIR: folder.path('missing'), XDG_CACHE_HOME: packagePath('.cache') },
      });

    it('stops compile and source: with a plain message', async function () {
      await requireCompiler(this, 'clang-19', 'gfx803');
      const source = folder.write('k.cl', SOURCE);
      expectPlainFailure(run(['compile', source, '-o', 'free/k.hsaco']), 2, 'missing', 'TMPDIR');
      expectPlainFailure(run(['run', workload({ codeObject: undefined, source })]), 2, 'missing', 'TMPDIR');
    });

    it('stops exec with a plain message', async function () {
      const program = await buildHip(this, packagePath('test', 'packaging', 'answer.hip'), ['gfx803']);
      expectPlainFailure(run(['exec', '--', program]), 2, 'TMPDIR');
    });

    it('does not stop a plugin, whose translation an installed gcnsim would cache there', () => {
      expect(gcnsim(['new', 'replacement', 'free/mine'], { cwd: folder.path() }).status).to.equal(0);
      for (const name of ['dist', 'configs', 'proto', 'samples/plugins', 'package.json'])
        cpSync(packagePath(name), folder.path(`installed/gcnsim/${name}`), { recursive: true });
      symlinkSync(packagePath('node_modules'), folder.path('installed/node_modules'));
      for (const fault of ['export TMPDIR=/proc', 'export TMPDIR=$PWD/full; ulimit -f 0']) {
        const show = 'exec "$1" installed/gcnsim/dist/cli.js config show free/mine/config.yaml';
        const { status, stderr } = inShell(`${fault}; ${show}`, []);
        expect(status, stderr).to.equal(0);
      }
    });
  });
});
