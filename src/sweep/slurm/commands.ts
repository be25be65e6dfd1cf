import { execFile } from 'node:child_process';
import { InputError } from '../../base/errors.ts';
import { findProgram } from '../../toolchain/programs.ts';
import { clusterOption, environmentFor, type Site } from './site.ts';

/** From the "Job State Codes" of Slurm's manual. In any other state a task may still run. */
const FINAL_STATES = [
  'BOOT_FAIL',
  'CANCELLED',
  'COMPLETED',
  'DEADLINE',
  'FAILED',
  'NODE_FAIL',
  'OUT_OF_MEMORY',
  'PREEMPTED',
  'TIMEOUT',
];

export interface TaskState {
  readonly jobId: string;
  readonly state: string;
  readonly isFinal: boolean;
  /** Why it waits, or why it failed. */
  readonly reason: string;
}

const MOST_OUTPUT_BYTES = 2 ** 28;
/** These would have sbatch wait for the job's end, or send the reason for that end to another file than the log. */
const UNWANTED_BY_SBATCH = { SBATCH_WAIT: undefined, SBATCH_ERROR: undefined };

/** No shell is involved, so the arguments stay data. */
async function slurm(
  name: string,
  args: readonly string[],
  env: NodeJS.ProcessEnv,
): Promise<{ stdout: string; stderr: string }> {
  const program = findProgram(name);
  if (!program) throw new InputError(`--executor slurm needs ${name} on PATH. Run the sweep where jobs are submitted.`);
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { env, maxBuffer: MOST_OUTPUT_BYTES }, (error, stdout, stderr) => {
      if (error) reject(new InputError(`${name} failed: ${(stderr || stdout || error.message).trim()}`));
      else resolve({ stdout, stderr });
    });
    child.stdin?.end();
  });
}

/** The most tasks that one job array can have. */
export async function maxArrayTasks(site: Site): Promise<number> {
  const limits: string[] = [];
  // scontrol asks one cluster at a time.
  for (const clusters of site.clusters === 'all' ? [undefined] : (site.clusters?.split(',') ?? [undefined])) {
    const { stdout } = await slurm(
      'scontrol',
      [...clusterOption({ clusters }), 'show', 'config'],
      environmentFor(site),
    );
    for (const pattern of [/^MaxArraySize\s*=\s*(\d+)/m, /\bmax_array_tasks=(\d+)/])
      limits.push(...(pattern.exec(stdout)?.slice(1) ?? []));
  }
  const limit = Math.min(...limits.map(Number));
  if (limit > 0) return limit;
  throw new InputError('This cluster has turned job arrays off (MaxArraySize = 0). Run the sweep inside one job.');
}

/** sbatch names the cluster only if it was told of any. */
export async function submit(args: readonly string[]): Promise<{ jobId: string; cluster: string | undefined }> {
  const { stdout } = await slurm('sbatch', ['--parsable', ...args], { ...process.env, ...UNWANTED_BY_SBATCH });
  // A site's own wrapper may print more.
  const answer = /^(\d+)(?:;(\S+))?\s*$/m.exec(stdout);
  if (!answer) throw new InputError(`sbatch gave no job id${stdout.trim() && `, but "${stdout.trim()}"`}.`);
  return { jobId: answer[1], cluster: answer[2] };
}

/** By `NAME INDEX`. Slurm forgets a task some minutes after its end. Rejects unless the answer can be trusted. */
export async function queryTasks(site: Site, jobNames: readonly string[]): Promise<Map<string, TaskState>> {
  const args = [
    '--noheader',
    // With hidden partitions.
    '--all',
    '--array',
    '--states=all',
    ...clusterOption(site),
    `--name=${jobNames.join()}`,
    '--format=%j|%K|%F|%T|%r',
  ];
  const { stdout, stderr } = await slurm('squeue', args, environmentFor(site));
  const rows = stdout.split('\n').filter((line) => line.includes('|'));
  // An error with exit code 0, as about one cluster of several, is no proof that the jobs are gone.
  if (rows.length === 0 && /\berror\b/i.test(stderr)) throw new InputError(`squeue failed: ${stderr.trim()}`);
  const tasks = new Map<string, TaskState>();
  for (const row of rows) {
    const [name, index, jobId, state, reason] = row.trim().split('|');
    const key = `${name} ${index}`;
    // A task may be listed twice, as in a federation. It lives if either line says so.
    if (tasks.get(key)?.isFinal !== false)
      tasks.set(key, { jobId, state, reason, isFinal: FINAL_STATES.includes(state) });
  }
  return tasks;
}
