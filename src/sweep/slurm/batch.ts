import { existsSync, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { InputError, OutputError } from '../../base/errors.ts';
import { ExitCode } from '../../jobs/process/exit-code.ts';
import { superviseRun, type RunLimits } from '../supervise.ts';
import type { SweepFolder } from '../sweep-folder.ts';
import type { Site } from './site.ts';

/** One job array. Its file is written before it is submitted, so no job can go unrecorded. */
export interface Batch {
  /** The job's name, by which it is found again. */
  readonly name: string;
  /** By array index. */
  readonly keys: readonly string[];
  readonly limits: RunLimits;
  /** Release 0.1.0 did not store this. */
  readonly site?: Site;
}

export function batchFile(folder: SweepFolder, name: string): string {
  return folder.path('slurm', `${name}.json`);
}

export function readBatches(folder: SweepFolder): Batch[] {
  const files = existsSync(folder.path('slurm')) ? readdirSync(folder.path('slurm')) : [];
  return files
    .filter((file) => file.endsWith('.json'))
    .flatMap((file) => folder.readRecord<Batch>(batchFile(folder, basename(file, '.json'))) ?? []);
}

/** What one task of a job array does on its node. Slurm shows it as FAILED unless its run is ok. */
export async function runArrayTask(folder: SweepFolder, name: string, stop: AbortSignal): Promise<ExitCode> {
  const batch = folder.readRecord<Batch>(batchFile(folder, name));
  const key = batch?.keys[Number(process.env.SLURM_ARRAY_TASK_ID)];
  if (!batch || key === undefined)
    throw new InputError(`${batchFile(folder, name)} has no such task. Can this node see it?`);
  const earlier = folder.readResult(key);
  const result = earlier ?? (await superviseRun(folder, key, batch.limits, stop));
  // Slurm signals the run and its supervisor alike when it ends a task, and only Slurm knows why.
  if (!result || stop.aborted) return ExitCode.terminated;
  if (!earlier) folder.writeResult(key, result);
  if (folder.writeFailures.length > 0) throw new OutputError(folder.writeFailures[0]);
  return result.status === 'ok' ? ExitCode.success : ExitCode.simulationFailed;
}
