// Measures the error and the speed-up of sampling: `npx tsx test/bench/sampling.ts [--keep FOLDER] [FILTER...]`.
// A filter is the name of a suite, or a part of a workload. With `--keep`, reports that are in the folder are reused.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import type { Report } from '../../src/index.ts';
import { cliPath } from '../support/cli.ts';

const AUTO = '--sample auto';
const repeating = [
  'bfs --param nodes=32768',
  'bitonic-sort --param length=32768',
  'fast-walsh --param length=131072',
  'floyd-warshall --param nodes=96',
  'kmeans --param iterations=30',
  'mlp --param steps=30',
  'nbody --param particles=512 --param iterations=30',
  'pagerank --param iterations=30',
  'stencil2d --param iterations=30',
];

const suites = {
  /** One launch of about 20 million instructions. */
  long: {
    flags: AUTO,
    workloads: [
      'aes --param length=19660800',
      'attention --config mi300x --param length=4096 --param heads=16 --param causal=1',
      'fft --param transforms=23296',
      'fir --param length=5500000',
      'kmeans --param points=425984 --param iterations=1',
      'matrix-multiply --param m=2048 --param n=2048 --param k=256',
      'nbody --param particles=8192',
      'relu --param length=44000000',
      'triangle.yaml',
      'triangle-resident.yaml',
      'two-phases.yaml',
      'two-strides.yaml',
    ],
  },
  /** The other samples, at sizes that take full timing up to 40 s. */
  medium: {
    flags: AUTO,
    workloads: [
      'atax --param size=2560',
      'bicg --param size=2560',
      'convolution --param rows=1536 --param columns=1536',
      'gemm --config mi300x --param m=2048 --param n=2048 --param k=2048',
      'halo-exchange --set gpus=2 --param rows=1024 --param columns=1024',
      'histogram --param length=16777216',
      'host-or-device --param length=4194304',
      'launch-overhead',
      'layer-norm --param rows=6144',
      'magnitude --param vectors=16384 --param dimensions=512',
      'max-pool --param rows=768 --param columns=768',
      'multi-gpu-multiply --set gpus=2 --param m=1024 --param n=1024 --param k=512',
      'needleman-wunsch --param length=2048',
      'private-array --param length=65536',
      'recursion --param length=65536',
      'reductions --param vectors=8192',
      'register-spill --param length=65536',
      'spmv --param size=262144',
      'transformer --param length=512 --param heads=8',
      'transpose --param rows=4096 --param columns=3072',
      'vector-add --param length=8388608',
    ],
  },
  huge: { flags: AUTO, workloads: ['nbody --param particles=40960'] },
  repeats: { flags: AUTO, workloads: repeating },
  every: { flags: '--sample-every 10', workloads: repeating },
};

const { values, positionals: filters } = parseArgs({ options: { keep: { type: 'string' } }, allowPositionals: true });
const folder = resolve(values.keep ?? mkdtempSync(join(tmpdir(), 'gcnsim-sampling-')));
mkdirSync(folder, { recursive: true });

function run(line: string): Report {
  const file = join(folder, `${line.replaceAll(/\W+/g, '-')}.json`);
  const args = [cliPath(), 'run', ...line.split(' '), '--skip-verify', '--report', file];
  if (!existsSync(file)) execFileSync(process.execPath, args, { cwd: join(import.meta.dirname, 'sampling') });
  const report: Report = JSON.parse(readFileSync(file, 'utf8'));
  if (report.partial) throw new Error(`${file} is of a run that was cut short. Remove it.`);
  return report;
}

const sum = (numbers: readonly number[]) => numbers.reduce((a, b) => a + b, 0);
const percent = (share: number) => (100 * share).toFixed(1).replace('-0.0', '0.0');
const printRow = (cells: readonly string[]) => console.log(`| ${cells.join(' | ')} |`);

/** Without the copies, which are never sampled. */
const kernelNs = ({ kernels }: Report) => sum(kernels.map(({ startNs, endNs }) => endNs - startNs));
const KINDS = ['vector', 'scalar', 'branch', 'vectorMemory', 'scalarMemory', 'lds', 'internal'];

type ErrorOf = (full: Report, sampled: Report) => number;
const relative =
  (figure: (report: Report) => number): ErrorOf =>
  (full, sampled) =>
    figure(sampled) / figure(full) - 1;
const absolute =
  (key: string): ErrorOf =>
  (full, sampled) =>
    sampled.stats[key] - full.stats[key];

/** Each is printed in percent. */
const errors: Record<string, ErrorOf> = {
  Time: relative(kernelNs),
  Kinds: (full, sampled) =>
    sum(KINDS.map((kind) => Math.abs(absolute(`cu.${kind}Instructions`)(full, sampled)))) / full.instructions,
  'Wave cycles': relative(({ stats }) => stats['cu.waveCycles']),
  'L1 hits': absolute('l1v.hitRate'),
  'L2 hits': absolute('l2.hitRate'),
  'DRAM bytes': relative(({ stats }) => stats['dram.bytes']),
  Energy: relative(({ energyJoules }) => energyJoules!),
};

function measure(workload: string, flags: string, columns: readonly string[]): number[] {
  const [full, sampled] = [run(workload), run(`${workload} ${flags}`)];
  const timed = sampled.kernels.map((each) => each.timedInstructions ?? (each.estimated ? 0 : each.instructions));
  const row = columns.map((column) => errors[column](full, sampled));
  const speedUp = full.host.cpuSeconds / sampled.host.cpuSeconds;
  printRow([
    workload.split(/ |\.yaml/)[0],
    ...[sum(timed) / sampled.instructions, ...row].map(percent),
    speedUp.toFixed(1),
  ]);
  return row;
}

try {
  for (const [name, { flags, workloads }] of Object.entries(suites)) {
    const isChosen = (workload: string) => filters.some((filter) => filter === name || workload.includes(filter));
    const chosen = filters.length === 0 ? workloads : workloads.filter(isChosen);
    if (chosen.length === 0) continue;
    // `--sample-every` does not scale statistics.
    const columns = flags === AUTO ? Object.keys(errors) : ['Time'];
    const heads = ['Workload', 'Timed', ...columns, 'Speed-up'];
    console.log(`\n${name}: ${flags}\n`);
    for (const cells of [heads, heads.map(() => '---')]) printRow(cells);
    const rows = chosen.map((workload) => measure(workload, flags, columns));
    const sizes = columns.map((_, column) => rows.map((row) => Math.abs(row[column])));
    printRow(['Mean', '', ...sizes.map((all) => percent(sum(all) / all.length)), '']);
    printRow(['Worst', '', ...sizes.map((all) => percent(Math.max(...all))), '']);
  }
} finally {
  if (!values.keep) rmSync(folder, { recursive: true, force: true });
}
