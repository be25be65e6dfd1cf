import { InputError } from '../../base/errors.ts';

/** Where a job lives. It is stored with the job, since a later command may have other options and variables. */
export interface Site {
  /** As `--clusters` takes them. Absent for the local cluster. */
  readonly clusters?: string;
  /** The value of SLURM_CONF, which chooses the controller. */
  readonly conf?: string;
}

/** The value that sbatch would take for an option, in any of its spellings. It accepts a unique prefix. */
function valueOf(args: readonly string[], long: string, shortestPrefix: string, short: string): string | undefined {
  const values = args.flatMap((word, index) => {
    if (word.startsWith(short)) return [word.slice(short.length).trim() || (args[index + 1] ?? '')];
    const [name, ...value] = word.split('=');
    if (!name.startsWith(shortestPrefix) || !long.startsWith(name)) return [];
    return [value.length > 0 ? value.join('=') : (args[index + 1] ?? '')];
  });
  return values.at(-1);
}

/** Where sbatch will send a job, given the user's options for it. */
export function requestedSite(sbatch: readonly string[]): Site {
  const { SBATCH_CLUSTERS, SLURM_CLUSTERS, SLURM_CONF } = process.env;
  const clusters = valueOf(sbatch, '--clusters', '--cluster', '-M') || SBATCH_CLUSTERS || SLURM_CLUSTERS;
  return { clusters: clusters || undefined, conf: SLURM_CONF };
}

/** A task is found again by its job's name and its index. */
export function checkSbatchOptions(sbatch: readonly string[]): void {
  for (const [long, prefix, short] of [
    ['--job-name', '--job', '-J'],
    ['--array', '--ar', '-a'],
  ]) {
    if (valueOf(sbatch, long, prefix, short) === undefined) continue;
    throw new InputError(`--sbatch: the sweep sets ${long} itself, to find its tasks again. Leave it out.`);
  }
}

export function clusterOption({ clusters }: Site): string[] {
  return clusters === undefined ? [] : [`--clusters=${clusters}`];
}

/** For a question about a site, without the variables that would narrow the answer or send it elsewhere. */
export function environmentFor({ conf }: Site): NodeJS.ProcessEnv {
  const kept = Object.entries(process.env).filter(([name]) => !/^(SQUEUE_|SCONTROL_|SLURM_CLUSTERS$)/.test(name));
  return { ...Object.fromEntries(kept), SLURM_CONF: conf };
}
