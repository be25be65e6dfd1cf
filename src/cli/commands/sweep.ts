import { InvalidArgumentError, Option, type Command } from 'commander';
import { InputError } from '../../base/errors.ts';
import { parseQuantity, size, time } from '../../base/units.ts';
import { parseCount, repeatable } from '../../flags/values.ts';
import { abortOnSignals } from '../../jobs/process/exit-code.ts';
import type { SweepOptions } from '../../sweep/run-sweep.ts';

/** Node's timers reach no further. */
const MAX_TIMEOUT_SECONDS = 24 * 86_400;
const SECONDS: Readonly<Record<string, number | undefined>> = { '': 1, m: 60, min: 60, h: 3600, d: 86_400 };
const LEAST_MEMORY_BYTES = 2 ** 20;
/** Options that only one executor reads. */
const OWN_OPTIONS = { local: ['maxMemory'], slurm: ['partition', 'time', 'memory', 'sbatch', 'wait'] };

function parseSeconds(text: string): number {
  const factorOf = (suffix: string): number | undefined =>
    SECONDS[suffix] ?? (Number(time.factorOf(suffix)) / 1e12 || undefined);
  const seconds = parseQuantity(text, { ...time, example: '90s, 20min or 2h', allowsBareNumber: true, factorOf });
  if (typeof seconds === 'number' && seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw new InvalidArgumentError('Give a time of up to 24 days, such as 90s, 20min or 2h.');
}

function parseMemory(text: string): number {
  const bytes = parseQuantity(text, size);
  if (typeof bytes === 'number' && bytes >= LEAST_MEMORY_BYTES) return bytes;
  throw new InvalidArgumentError('Give a size with its unit, such as 4GiB.');
}

async function sweep(file: string, options: SweepOptions, command: Command): Promise<void> {
  const other = options.executor === 'local' ? 'slurm' : 'local';
  const stray = command.options.find(
    (option) =>
      OWN_OPTIONS[other].includes(option.attributeName()) &&
      command.getOptionValueSource(option.attributeName()) === 'cli',
  );
  if (stray) throw new InputError(`${stray.long} applies only with --executor ${other}.`);
  const { runSweep } = await import('../../sweep/run-sweep.ts');
  process.exitCode = await runSweep(file, options);
}

async function sweepRun(folder: string, key: string): Promise<void> {
  process.exitCode = await (await import('../../sweep/simulate-task.ts')).simulateTask(folder, key);
}

async function sweepTask(folder: string, batch: string): Promise<void> {
  const { SweepFolder } = await import('../../sweep/sweep-folder.ts');
  const { runArrayTask } = await import('../../sweep/slurm/batch.ts');
  const stop = new AbortController();
  abortOnSignals(stop);
  process.exitCode = await runArrayTask(new SweepFolder(folder), batch, stop.signal);
}

export function addSweepCommand(program: Command): void {
  program
    .command('sweep')
    .description('Run every workload under every combination of config values. The same command resumes')
    .argument('<file>', 'a YAML or JSON sweep file')
    .requiredOption('--out <folder>', "for results.csv, results.html and each run's report")
    .addOption(new Option('--executor <where>', 'where the runs happen').choices(['local', 'slurm']).default('local'))
    .option('-j, --jobs <count>', "the most runs at once (default: one for each core, or Slurm's choice)", parseCount)
    .option('--timeout <time>', 'real time for each run, such as 90s or 2h', parseSeconds)
    .option('--max-memory <size>', 'local: for all runs together (default: 80% of what is available)', parseMemory)
    .option('--partition <name>', 'slurm: the partition')
    .option('--time <limit>', 'slurm: the time limit of each task, as sbatch takes it')
    .option('--memory <size>', 'slurm: the memory of each task, such as 4GiB', parseMemory)
    .addOption(repeatable('--sbatch <option>', 'slurm: any other option, as in --sbatch=--account=lab'))
    .option('--no-wait', 'slurm: submit or collect, and return at once')
    .action(sweep);
  // A sweep starts these two itself: a run, and a Slurm task that supervises one.
  program.command('sweep-run <folder> <key>', { hidden: true }).action(sweepRun);
  program.command('sweep-task <folder> <batch>', { hidden: true }).action(sweepTask);
}
