import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { expect } from 'chai';
import manifest from '../../package.json' with { type: 'json' };
import { readTrace } from '../../src/observe/trace/read-trace.ts';
import { resultsToCsv } from '../../src/sweep/results/results-table.ts';
import { axesOf } from '../../src/sweep/results/speed-ups.ts';
import { SweepFolder } from '../../src/sweep/sweep-folder.ts';
import { gcnsim } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch-folder.ts';
import { rowsIn } from '../sweep/study.ts';
import { releaseFolder, releases, RUN_WORKLOAD, succeed } from './stored-files.ts';

/** Each value's path and type. Keys that are names of statistics, instances or settings are not part of the format. */
function shapeOf(value, path = '') {
  if (Array.isArray(value)) return value.flatMap((item) => shapeOf(item, `${path}[]`));
  if (typeof value !== 'object' || value === null || /\.(stats|histograms|instances|config)$/.test(path))
    return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, item]) => shapeOf(item, `${path}.${key}`));
}

it('this release has stored its files', () => expect(releases).to.include(manifest.version));

for (const release of releases) {
  describe(`the files of release ${release}`, () => {
    const folder = scratchFolder();
    const run = (command) => succeed(folder.path(), command);
    const textOf = (name) => readFileSync(folder.path(name), 'utf8');
    const jsonOf = (name) => JSON.parse(textOf(name));
    const rowsOf = (sweep) => rowsIn(folder.path(`${sweep}/results.csv`));
    const PASSED = /Check +passed/;

    before(() => cpSync(releaseFolder(release), folder.path(), { recursive: true }));

    it('a workload runs under a config with a plugin', () => {
      expect(run(`${RUN_WORKLOAD} --report run.json`)).to.match(PASSED);
      const { kernels, config, stats } = jsonOf('run.json');
      expect(kernels.map(({ gpu }) => gpu)).to.include.members([0, 1]);
      expect(config.components.l1v.replacement).to.deep.equal({ use: 'bimodal', epsilon: 0.5 });
      expect(stats['l3.misses']).to.be.above(0);
      const saved = Uint8Array.from(readFileSync(folder.path('y.npy')).subarray(-16));
      expect(new Float32Array(saved.buffer)).to.deep.equal(Float32Array.of(15, 30, 45, 60));
    });

    it('a resolved config, which names every parameter, still builds', () => {
      expect(run('run workload.yaml --config written/config.yaml')).to.match(PASSED);
    });

    it('a checkpoint is restored', () => {
      expect(run(`${RUN_WORKLOAD} --restore written/checkpoint --report restored.json`)).to.match(PASSED);
      expect(jsonOf('restored.json').restoredAtLaunch).to.equal(2);
    });

    it('traces are read in full', () => {
      const lines = textOf('written/trace.jsonl').trim().split('\n');
      const expected = lines.slice(1, -1).map((line) => JSON.parse(line));
      expect(expected[0]).to.include({ type: 'StartWorkGroup', kernel: 'vector_add' });
      for (const name of ['written/trace.pb', 'written/trace.jsonl']) {
        const messages = [...readTrace(folder.path(name), () => expect.fail('It was cut short'))];
        expect(JSON.parse(JSON.stringify(messages))).to.deep.equal(expected);
      }
    });

    it("a sweep's records give its table again", () => {
      const stored = new SweepFolder(folder.path('written/sweep'));
      const rows = rowsOf('written/sweep').map(({ workload, variant, 'cu.count': count, run: path }) => {
        const key = path.replace('runs/', '');
        return { workload, variant, varied: { 'cu.count': count }, key, result: stored.readResult(key) };
      });
      const table = folder.write('again/results.csv', resultsToCsv(rows, axesOf(rows, 'stock')));
      for (const [index, row] of rowsOf('written/sweep').entries()) expect(rowsIn(table)[index]).to.include(row);
    });

    it("a sweep's task runs, as one that waited in a queue would, and its report has lost no field", () => {
      cpSync(folder.path('written/sweep'), folder.path('queued'), { recursive: true });
      const [key] = readdirSync(folder.path('queued/runs'));
      const [then, today] = ['written/sweep', 'queued'].map((sweep) => `${sweep}/runs/${key}/report.json`);
      rmSync(folder.path(today));
      run(`sweep-run queued ${key}`);
      expect(shapeOf(jsonOf(today))).to.include.members(shapeOf(jsonOf(then)));
    });

    it('reports are compared', () => {
      const reports = rowsOf('written/sweep').map((row) => `written/sweep/${row.run}/report.json`);
      expect(run(`compare ${reports.join(' ')}`)).to.match(/clock +500MHz +1GHz/);
    });

    it('a sweep file runs into its old folder, and the table has lost no column', () => {
      cpSync(folder.path('written/sweep'), folder.path('resumed'), { recursive: true });
      run('sweep sweep.yaml --out resumed');
      const [then, today] = [rowsOf('written/sweep'), rowsOf('resumed')];
      expect(today.map(({ variant, status }) => `${variant} ${status}`)).to.deep.equal(['slow ok', 'stock ok']);
      expect(today[0]).to.include.keys(Object.keys(then[0]));
    });

    it('are refused by name when they claim a later version', () => {
      const [{ run: stored }] = rowsOf('written/sweep');
      const readers = {
        'config.yaml': 'config show FILE',
        'workload.yaml': 'run FILE',
        'sweep.yaml': 'sweep FILE --out later',
        'written/trace.jsonl': 'trace FILE',
        [`written/sweep/${stored}/report.json`]: 'compare FILE FILE',
      };
      for (const [name, command] of Object.entries(readers)) {
        const later = folder.write(`later/${name}`, textOf(name).replace(/(?<=formatVersion"?: ?)\d+/, '99'));
        const { status, stderr } = gcnsim(command.replaceAll('FILE', later).split(' '), { cwd: folder.path() });
        expect(status, name).to.equal(2);
        expect(stderr).to.match(/version 99|not 99/);
      }
    });
  });
}
