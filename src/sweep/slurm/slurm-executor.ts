import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { formatCounted } from '../../observe/format.ts';
import type { Execution, Executor } from '../executor.ts';
import type { Run } from '../plan.ts';
import { briefly, ownCommand } from '../supervise.ts';
import type { Result, SweepFolder } from '../sweep-folder.ts';
import { batchFile, readBatches, type Batch } from './batch.ts';
import { maxArrayTasks, queryTasks, submit, type TaskState } from './commands.ts';

/** Everything reaches it as an argument, so nothing of the user's is ever read as shell code. */
const JOB_SCRIPT = '#!/bin/sh\nexec "$@"\n';
const MOST_SUBMISSIONS = 3;
const MOST_FAILED_QUERIES = 10;
/** A busy controller must not be asked often, so the wait grows with the time spent waiting. */
const POLL_MS = { least: 1000, most: 60_000, shareOfElapsed: 0.05 };

export interface SlurmOptions {
  readonly jobs?: number;
  readonly partition?: string;
  readonly time?: string;
  readonly memory?: number;
  readonly sbatch?: readonly string[];
  readonly wait: boolean;
}

/** Submits runs as job arrays. All its state is in the folder and in Slurm, so any later command can take over. */
export class SlurmExecutor implements Executor {
  readonly underWay: ReadonlySet<string>;
  private batches: Batch[];
  private readonly submissions: Map<string, number> = new Map();
  private lastNotice: string = '';

  constructor(
    private readonly folder: SweepFolder,
    private readonly options: SlurmOptions,
  ) {
    this.batches = readBatches(folder);
    this.underWay = new Set(this.batches.flatMap(({ keys }) => keys));
  }

  async execute(execution: Execution): Promise<void> {
    const { stop } = execution;
    const open = new Map(execution.runs.map((run) => [run.key, run]));
    const startMs = performance.now();
    let failedQueries: number | undefined;
    while (!stop.aborted) {
      const states = await queryTasks(this.batches.map(({ name }) => name)).catch((error: unknown) => {
        // A controller that has stopped answering has not lost the tasks.
        if (failedQueries === undefined || ++failedQueries > MOST_FAILED_QUERIES) throw error;
      });
      if (states) {
        failedQueries = 0;
        await this.advance(execution, open, states);
      }
      if (open.size === 0 || !this.options.wait) break;
      const waitMs = Math.min(
        Math.max(POLL_MS.least, POLL_MS.shareOfElapsed * (performance.now() - startMs)),
        POLL_MS.most,
      );
      await delay(waitMs, undefined, { signal: stop }).catch(() => {});
    }
    if (open.size === 0 || this.batches.length === 0) return;
    const cancel = this.batches.map(({ name }) => `scancel --name=${name}`).join('; ');
    console.error(`The jobs go on. Give the same command again to collect them, or cancel them with: ${cancel}`);
  }

  /** `states` is older than the results that this reads, so a task that ends in between is not taken as lost. */
  private async advance(
    execution: Execution,
    open: Map<string, Run>,
    states: ReadonlyMap<string, TaskState>,
  ): Promise<void> {
    const { folder } = this;
    const active = [...states.values()].filter(({ isFinal }) => !isFinal);
    const atOnce = Math.max(active.filter(({ state }) => state === 'RUNNING').length, 1);
    const tasks = this.batches.flatMap((batch) =>
      batch.keys.map((key, index) => ({ key, batch, index, task: states.get(`${batch.name} ${index}`) })),
    );
    const live = tasks.filter(({ task }) => task && !task.isFinal);
    const liveKeys = new Set(live.map(({ key }) => key));
    const latest = new Map(tasks.map((each) => [each.key, each]));
    for (const [key, run] of open) {
      const ended = liveKeys.has(key) ? undefined : latest.get(key);
      const written = folder.readResult(key);
      const result = written ?? (ended && this.explainEnd(ended.batch, ended.index, ended.task));
      if (!result) continue;
      if (!written) folder.writeResult(key, result);
      open.delete(key);
      execution.runEnded(run, result, atOnce);
    }

    // A batch is forgotten once nothing that is open depends on it.
    const needed = new Set(
      live.filter(({ key }) => open.has(key) || !folder.readResult(key)).map(({ batch }) => batch),
    );
    for (const { name } of this.batches.filter((batch) => !needed.has(batch))) rmSync(batchFile(folder, name));
    this.batches = [...needed];
    const lost = [...open.keys()].filter((key) => !liveKeys.has(key));
    if (lost.length > 0)
      await this.submitRuns(
        lost,
        execution,
        active.map(({ jobId }) => jobId),
      );
    else if (open.size > 0 && active.every(({ state }) => state === 'PENDING')) this.notePending(active);
  }

  /** For a task that has ended without a result. Undefined if it is to be submitted again. */
  private explainEnd({ name, keys, limits }: Batch, index: number, task: TaskState | undefined): Result | undefined {
    const logFile = this.folder.path('slurm', `${name}_${index}.log`);
    const log = existsSync(logFile) ? readFileSync(logFile, 'utf8') : '';
    const result = (status: Result['status'], cause: string): Result => ({ status, cause, limits: limits.description });
    // The log outlasts Slurm's own memory of the task.
    if (task?.state === 'TIMEOUT' || log.includes('DUE TO TIME LIMIT'))
      return result('timeout', "It passed Slurm's time limit.");
    if (task?.state === 'OUT_OF_MEMORY' || /oom[-_]kill/.test(log))
      return result('out-of-memory', "It passed Slurm's memory limit.");
    if ((this.submissions.get(keys[index]) ?? 0) < MOST_SUBMISSIONS) return undefined;
    const state = task ? `${task.state} (${task.reason})` : 'unknown to Slurm';
    return result('lost', briefly(`Submitted ${MOST_SUBMISSIONS} times, and the last is ${state}. ${log}`));
  }

  private async submitRuns(
    keys: readonly string[],
    { limits }: Execution,
    activeJobs: readonly string[],
  ): Promise<void> {
    const { folder } = this;
    const { jobs, partition, time, memory, sbatch = [] } = this.options;
    const size = await maxArrayTasks();
    const script = folder.path('slurm', 'task.sh');
    folder.write(script, JOB_SCRIPT);
    let earlierJobs = [...new Set(activeJobs)];
    for (let first = 0; first < keys.length; first += size) {
      const batch = { name: `gcnsim-${randomBytes(5).toString('hex')}`, keys: keys.slice(first, first + size), limits };
      folder.writeRecord(batchFile(folder, batch.name), batch);
      const args = [
        `--job-name=${batch.name}`,
        `--array=0-${batch.keys.length - 1}${jobs === undefined ? '' : `%${jobs}`}`,
        `--chdir=${folder.path('slurm')}`,
        `--output=${folder.path('slurm').replaceAll('%', '%%')}/%x_%a.log`,
        '--ntasks=1',
        '--export=ALL',
        // A limit on one array's tasks holds for the sweep only if its arrays take turns.
        jobs !== undefined && earlierJobs.length > 0 && `--dependency=afterany:${earlierJobs.join(':')}`,
        partition !== undefined && `--partition=${partition}`,
        time !== undefined && `--time=${time}`,
        memory !== undefined && `--mem=${Math.ceil(memory / 2 ** 20)}M`,
      ].filter((argument) => argument !== false);
      const jobId = await submit([...args, ...sbatch, script, ...ownCommand(), 'sweep-task', folder.root, batch.name]);
      earlierJobs = [jobId];
      this.batches.push(batch);
      for (const key of batch.keys) this.submissions.set(key, (this.submissions.get(key) ?? 0) + 1);
      console.error(`Submitted ${formatCounted(batch.keys.length, 'run')} as job ${jobId}.`);
    }
  }

  /** Some reasons, such as PartitionTimeLimit, last for ever. */
  private notePending(active: readonly TaskState[]): void {
    const notice = `Waiting in the queue: ${[...new Set(active.map(({ reason }) => reason))].join(', ')}.`;
    if (notice !== this.lastNotice) console.error(notice);
    this.lastNotice = notice;
  }
}
