import { InputError } from '../base/errors.ts';
import { checkWritable, identityOf } from '../base/output-file.ts';
import { checkReportFile } from '../observe/report/write-report.ts';
import type { ConfigFiles } from './config-files.ts';
import type { Job } from './job.ts';
import type { RunOptions } from './run-options.ts';

/** Refuses an output that cannot be written, or that would destroy an input or another output. Returns their number. */
export function checkOutputs(
  jobs: readonly Job[],
  { report = [], trace = [], instructionTrace, statsSeries, longRun }: RunOptions,
  { layers, plugins }: ConfigFiles,
): number {
  const uses = new Map(
    jobs.flatMap((job) => job.inputFiles.map((file) => [identityOf(file), `an input of ${job.name}`])),
  );
  for (const file of layers) uses.set(identityOf(file), 'the config');
  for (const file of plugins) uses.set(identityOf(file), 'a plugin');
  if (longRun.restore !== undefined) uses.set(identityOf(longRun.restore), 'the checkpoint to restore');
  const inputCount = uses.size;
  const claim = (file: string, use: string): void => {
    checkWritable(file, use);
    const earlier = uses.get(identityOf(file));
    if (earlier) throw new InputError(`${file}: ${use} would overwrite ${earlier}. Choose another name.`);
    uses.set(identityOf(file), use);
  };
  for (const job of jobs) for (const file of job.outputFiles) claim(file, `a buffer that ${job.name} saves`);
  for (const file of report) {
    checkReportFile(file);
    claim(file, 'a report');
  }
  for (const { file } of trace) claim(file, 'the trace');
  if (instructionTrace) claim(instructionTrace.file, 'the instruction trace');
  if (statsSeries) claim(statsSeries.file, 'the time series');
  if (longRun.checkpoint) claim(longRun.checkpoint.file, 'the checkpoint');
  return uses.size - inputCount;
}
