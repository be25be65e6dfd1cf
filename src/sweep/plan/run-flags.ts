import { Command, CommanderError } from 'commander';
import type { SourceValue } from '../../assembly/config/source.ts';
import { suggest } from '../../base/suggest.ts';
import { addRunOptions, readRunOptions, type RunFlags } from '../../flags/run-flags.ts';
import type { RunOptions } from '../../jobs/run-options.ts';
import { KernelSelection } from '../../runtime/long-runs/kernel-selection.ts';
import { checkLongRunOptions } from '../../runtime/long-runs/options.ts';
import { readFlags } from '../../workload/fields.ts';
import { atSource } from '../../workload/place.ts';

/** The others choose the config or name files, which all the runs would share. */
const ALLOWED = [
  '--mode',
  '--max-instructions',
  '--slowdown',
  '--check',
  '--threads',
  '--time-kernels',
  '--time-marked',
  '--warm-kernels',
  '--warmup',
  '--measure',
  '--sample',
  '--sample-every',
];

export function parseRunFlags(flags: readonly string[]): RunOptions {
  const command = addRunOptions(new Command().exitOverride().configureOutput({ writeErr: () => {} }));
  return readRunOptions(command.parse(flags, { from: 'user' }).opts<RunFlags>());
}

/** Those that decide a run's results. The number of threads only decides how soon they come. */
export function flagsThatMatter(flags: readonly string[]): string[] {
  return flags.filter((word, index) => word.split('=')[0] !== '--threads' && flags[index - 1] !== '--threads');
}

export function readRunFlags(source: SourceValue): string[] {
  const flags = readFlags(source);
  for (const [name] of flags.filter((word) => word.startsWith('-')).map((word) => word.split('='))) {
    if (!ALLOWED.includes(name)) source.fail(`a sweep's runs cannot take ${name}. ${suggest(name, ALLOWED)}`);
  }
  try {
    atSource(source, () => {
      const { longRun, mode } = parseRunFlags(flags);
      checkLongRunOptions(longRun, mode);
      return new KernelSelection(longRun);
    });
  } catch (error) {
    if (error instanceof CommanderError) source.fail(error.message.replace(/^error: /, ''));
    throw error;
  }
  return flags;
}
