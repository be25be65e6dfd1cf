import { InvalidArgumentError, Option, type Command } from 'commander';
import { InputError } from '../base/errors.ts';
import { parseQuantity, time } from '../base/units.ts';
import { PS_PER_NS } from '../engine/clock.ts';
import type { RunOptions } from '../jobs/run-options.ts';
import { showsProfile } from '../observe/report/write-report.ts';
import type { InstructionTraceOptions } from '../runtime/api.ts';
import { addLongRunOptions, readLongRunOptions, shortensRun, type LongRunFlags } from './long-run-flags.ts';
import { TraceFilterOptions } from './trace-flags.ts';
import { parseCount, parseThreadCount, repeatable, setOption } from './values.ts';

type WaveChoice = Omit<InstructionTraceOptions, 'file'>;

/** As Commander parses them. */
export type RunFlags = Omit<RunOptions, 'trace' | 'instructionTrace' | 'profile' | 'statsSeries' | 'longRun'> &
  LongRunFlags & {
    readonly trace?: readonly string[];
    readonly instructionTrace?: string;
    readonly wave?: WaveChoice;
    readonly statsEvery?: number;
    readonly statsFile?: string;
  };

const DEFAULT_STATS_FILE = 'gcnsim-stats.csv';
const traceFilters = new TraceFilterOptions('trace-');

function parseWave(text: string): WaveChoice {
  if (!/^\d+:\d+:\d+$/.test(text)) throw new InvalidArgumentError('Give three indices from 0, such as 0:15:3.');
  const [launch, workGroup, wave] = text.split(':').map(Number);
  return { launch, workGroup, wave };
}

function parseIntervalNs(text: string): number {
  const intervalPs = parseQuantity(text, time);
  if (typeof intervalPs === 'number') return intervalPs / PS_PER_NS;
  throw new InvalidArgumentError(`${intervalPs}.`);
}

/** The options of a command that simulates applications. */
export function addRunOptions(command: Command): Command {
  command
    .option('--config <name|file>', 'the GPU (default: the built-in config that fits the code object)')
    .addOption(setOption())
    .addOption(
      new Option('--mode <mode>', 'functional gives results only').choices(['timing', 'functional']).default('timing'),
    )
    .addOption(repeatable('--report <file>', 'write every figure to a .json, .csv or .html file'))
    .option('--stats-every <time>', 'stream the statistics of each such interval, as in 10us', parseIntervalNs)
    .option('--stats-file <file>', `a .csv or .jsonl file for them (default: ${DEFAULT_STATS_FILE})`)
    .option('--slowdown', 'also run each application alone, and report slowdowns, throughput and fairness')
    .option('--max-instructions <count>', 'stop after this many wavefront instructions', parseCount)
    .option('--threads <count>', 'spread the simulation over this many host threads (default: 1)', parseThreadCount)
    .option('--check', 'report races, missing waits, uninitialised reads and accesses past the end')
    .option('--instruction-trace <file>', "write one wave's instructions and registers to a text file")
    .option('--wave <launch:group:wave>', 'the wave for --instruction-trace (default: 0:0:0)', parseWave)
    .addOption(repeatable('--trace <file>', 'write the messages between components to a .pb, .jsonl or .pftrace file'));
  for (const option of traceFilters.options) command.addOption(option);
  return addLongRunOptions(command);
}

/** Refuses flags that would have no effect. */
export function readRunOptions(flags: RunFlags): RunOptions {
  if (flags.wave !== undefined && flags.instructionTrace === undefined) {
    throw new InputError('--wave chooses the wave of an instruction trace. Add --instruction-trace FILE.');
  }
  const { statsEvery: everyNs, statsFile } = flags;
  if (statsFile !== undefined && everyNs === undefined) {
    throw new InputError('--stats-file names the file of a time series. Add --stats-every TIME.');
  }
  const filter = traceFilters.filterOf(flags);
  if (flags.trace === undefined && Object.keys(filter).length > 0) {
    throw new InputError('A --trace-* filter needs a trace to apply to. Add --trace FILE.');
  }
  if (flags.mode === 'functional' && flags.trace !== undefined) {
    throw new InputError('--trace: functional mode has no components, so it sends no messages. Use --mode timing.');
  }
  if (flags.mode === 'functional' && flags.slowdown) {
    throw new InputError('--slowdown: functional mode does not model time. Use --mode timing.');
  }
  const longRun = readLongRunOptions(flags);
  if (flags.slowdown && shortensRun(longRun)) {
    throw new InputError('--slowdown compares the times of whole runs. Leave out the options that shorten a run.');
  }
  const instructionTrace =
    flags.instructionTrace === undefined ? undefined : { file: flags.instructionTrace, ...flags.wave };
  return {
    ...flags,
    longRun,
    instructionTrace,
    profile: flags.report?.some(showsProfile) ?? false,
    statsSeries: everyNs === undefined ? undefined : { file: statsFile ?? DEFAULT_STATS_FILE, everyNs },
    trace: flags.trace?.map((file) => ({ file, ...filter })),
  };
}
