import { withFilesRead } from '../base/input-file.ts';
import { includedFiles } from '../toolchain/included-files.ts';
import { readWorkload } from '../workload/read-workload.ts';
import { runWorkload } from '../workload/run-workload.ts';
import { targetsOfCode } from '../workload/target.ts';
import type { Job, JobOptions } from './job.ts';
import { watchIfLarge } from './process/watchdog.ts';

export async function createWorkloadJob(file: string, { skipVerify }: JobOptions): Promise<Job> {
  const { result: workload, files } = withFilesRead(() => readWorkload(file));
  const { code, buffers } = workload;
  return {
    name: file,
    targets: await targetsOfCode(code),
    inputFiles: [...files, code.file, ...(code.compilerFlags ? includedFiles(code.file, code.compilerFlags) : [])],
    outputFiles: buffers.flatMap((buffer) => buffer.saveTo ?? []),
    run: (host) => {
      watchIfLarge(buffers.reduce((sum, { length }) => sum + length, 0));
      return runWorkload(workload, host, { skipVerify });
    },
    withoutOutputs: { name: file, run: (host) => runWorkload(workload, host, { skipVerify, skipSaving: true }) },
  };
}
