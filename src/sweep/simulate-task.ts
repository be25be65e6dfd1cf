import { InputError } from '../base/errors.ts';
import { runJobs } from '../jobs/run-jobs.ts';
import { createJob } from './plan/application-jobs.ts';
import { fingerprintFile } from './plan/fingerprints.ts';
import { parseRunFlags } from './plan/run-flags.ts';
import { SweepFolder, type Task } from './sweep-folder.ts';

/** The process that simulates one run. It ends as `gcnsim run` or `gcnsim exec` would. */
export async function simulateTask(root: string, key: string): Promise<number> {
  const folder = new SweepFolder(root);
  const task = folder.readRecord<Task>(folder.runPath(key, 'task.json'));
  if (!task) throw new InputError(`${root} has no run ${key}. Start the sweep again.`);
  for (const [file, expected] of Object.entries(task.inputs)) {
    if ((await fingerprintFile(file)) === expected) continue;
    throw new InputError(`${file} has changed since the sweep started. Start the sweep again.`);
  }
  process.chdir(task.workingFolder);
  const config = folder.runPath(key, 'config.json');
  const options = { ...parseRunFlags(task.flags), config, report: [folder.runPath(key, 'report.json')] };
  const commands = task.applications.flatMap((each) => (each.kind === 'exec' ? [each.command] : []));
  if (commands.length > 0) {
    const { runPrograms } = await import('../jobs/run-programs.ts');
    return runPrograms(
      commands.flatMap((command, index) => (index > 0 ? [':::', ...command] : command)),
      options,
      'simulated',
    );
  }
  const jobs = task.applications.flatMap((each) => (each.kind === 'exec' ? [] : createJob(each)));
  return runJobs(await Promise.all(jobs), options, console.error);
}
