import { basename, join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { checkWritable } from '../base/output-file.ts';
import { printable } from '../code-object/printable.ts';
import { abortOnSignals, ExitCode, type Interruption } from '../jobs/process/exit-code.ts';
import { outliveReaders } from '../jobs/process/standard-streams.ts';
import { watchFromNow } from '../jobs/process/watchdog.ts';
import { formatCount, formatCounted } from '../observe/format.ts';
import type { Executor } from './executor.ts';
import { FIGURES, writeFigures } from './figures/figure-files.ts';
import { drawFigures, planFigures } from './figures/figures.ts';
import type { Figure } from './figures/plan-figure.ts';
import { LocalExecutor, type LocalOptions } from './local-executor.ts';
import { planSweep, type Point, type Run } from './plan/plan.ts';
import { parseRunFlags } from './plan/run-flags.ts';
import { readSweep, type Sweep } from './plan/sweep-file.ts';
import { SweepProgress } from './progress.ts';
import { resultsToHtml } from './results/results-page.ts';
import { resultsToCsv } from './results/results-table.ts';
import { axesOf, type Row } from './results/speed-ups.ts';
import { hasFailed, listProblems, tally } from './results/summary.ts';
import { SlurmExecutor, type SlurmOptions } from './slurm/slurm-executor.ts';
import type { RunLimits } from './supervise.ts';
import { SweepFolder, type Result } from './sweep-folder.ts';

const MOST_WRITE_FAILURES_LISTED = 10;
/** Each takes some tens of milliseconds to check. */
const CONFIGS_WORTH_A_NOTICE = 100;

export interface SweepOptions extends LocalOptions, SlurmOptions {
  readonly out: string;
  readonly executor: 'local' | 'slurm';
  /** In seconds, for each run. */
  readonly timeout?: number;
}

/** A failure that the machine may have caused is tried again, and one at a limit when the limits have changed. */
function isFinal({ status, limits }: Result, now: RunLimits): boolean {
  if (status === 'timeout' || status === 'out-of-memory') return limits === now.description;
  return status === 'ok' || status === 'wrong-result' || status === 'fault';
}

function labelOf({ workload, variant, varied }: Omit<Point, 'run'>, { variants }: Sweep): string {
  const settings = Object.entries(varied).map((pair) => pair.join('='));
  return printable([workload, ...(variants.size > 1 ? [variant] : []), ...settings].join(', '));
}

async function executeMissing(
  sweep: Sweep,
  points: readonly Point[],
  folder: SweepFolder,
  options: SweepOptions,
  stop: AbortSignal,
): Promise<void> {
  const { timeout, time, memory } = options;
  const limits = { timeoutSeconds: timeout, description: JSON.stringify({ timeout, time, memory }) };
  const executor: Executor =
    options.executor === 'slurm' ? new SlurmExecutor(folder, options) : new LocalExecutor(options);
  const labels = new Map(points.map((point) => [point.run, labelOf(point, sweep)]));
  const isDone = ({ key }: Run): boolean => {
    const result = folder.readResult(key);
    return result !== undefined && (isFinal(result, limits) || executor.underWay.has(key));
  };
  const runs = [...labels.keys()].filter((run) => !isDone(run));
  for (const { key, task, config } of runs.filter((run) => !executor.underWay.has(run.key))) {
    folder.writeConfig(key, config);
    folder.writeRecord(folder.runPath(key, 'task.json'), "the run's task", task);
    folder.forgetResult(key);
  }
  console.error(
    `${formatCounted(points.length, 'point')}: ${formatCount(runs.length)} to run, ${formatCount(labels.size - runs.length)} reused.`,
  );
  const progress = new SweepProgress(runs, labels);
  const { threads = 1 } = parseRunFlags(sweep.flags);
  await executor.execute({ folder, runs, limits, threads, stop, runEnded: (...ended) => progress.runEnded(...ended) });
}

/** Writes the table, the figures and the page, and prints the summary. */
async function conclude(
  sweep: Sweep,
  points: readonly Point[],
  figures: readonly Figure[],
  folder: SweepFolder,
  out: string,
): Promise<ExitCode> {
  const rows = points.map(({ run: { key }, ...point }): Row => ({ key, result: folder.readResult(key), ...point }));
  const axes = axesOf(rows, sweep.baseline);
  const write = (name: string, contents: string): string[] =>
    folder.tryWriting(() => folder.write(folder.path(name), 'the results', contents)) ? [join(out, name)] : [];
  const table = write('results.csv', resultsToCsv(rows, axes));
  const drawn = await drawFigures(figures, rows, axes);
  const svgs = new Map(drawn.map(({ name, svg }) => [name, svg]));
  const written = [...table, ...write('results.html', await resultsToHtml(basename(sweep.file), rows, axes, svgs))];
  const writtenFigures = writeFigures(folder, drawn);
  // The last are those of the table, the page and the figures.
  for (const message of folder.writeFailures.slice(-MOST_WRITE_FAILURES_LISTED)) console.error(message);
  for (const line of listProblems(rows, axes, (row) => labelOf(row, sweep))) console.error(line);
  for (const warning of drawn.flatMap(({ warnings }) => warnings)) console.error(warning);
  for (const file of writtenFigures) console.log(`Drew ${join(out, file)}.`);
  console.log(`${tally(rows)}.${written.length > 0 ? ` See ${written.join(' and ')}.` : ''}`);

  const failures = rows.filter(hasFailed).map(({ result }) => result!.status);
  if (folder.writeFailures.length > 0 || failures.includes('write-failed')) return ExitCode.outputFailed;
  if (failures.length === 0) return ExitCode.success;
  const areAllWrong = failures.every((status) => status === 'wrong-result' || status === 'failed');
  return areAllWrong ? ExitCode.wrongResult : ExitCode.simulationFailed;
}

/** Runs the points that have no result yet, and writes the table of all of them, also after Ctrl-C. */
export async function runSweep(file: string, options: SweepOptions): Promise<ExitCode> {
  const sweep = readSweep(file);
  if (options.out === '') throw new InputError('--out is empty. Name a folder.');
  const folder = new SweepFolder(options.out);
  const unlock = folder.lock();
  try {
    for (const name of ['results.csv', 'results.html']) checkWritable(folder.path(name), 'the results');
    if (sweep.combinations.length * sweep.variants.size > CONFIGS_WORTH_A_NOTICE)
      console.error('Checking every point.');
    const points = await planSweep(sweep, folder);
    const figures = planFigures(sweep, points);
    if (figures.length > 0) folder.makeFolder(folder.path(FIGURES), 'the figures');
    for (const { name } of figures) checkWritable(folder.path(FIGURES, `${name}.svg`), 'the figure');
    const stop = new AbortController();
    abortOnSignals(stop);
    outliveReaders();
    await watchFromNow();
    await executeMissing(sweep, points, folder, options, stop.signal);
    const exitCode = await conclude(sweep, points, figures, folder, options.out);
    if (!stop.signal.aborted) return exitCode;
    console.error('Interrupted. The same command goes on from here.');
    return (stop.signal.reason as Interruption).exitCode;
  } finally {
    unlock();
  }
}
