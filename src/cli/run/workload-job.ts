import { withFilesRead } from '../../input-file.ts';
import { readWorkload } from '../../runtime/workload/read-workload.ts';
import { runWorkload } from '../../runtime/workload/run-workload.ts';
import { includedFiles } from '../../toolchain/included-files.ts';
import { watchIfLarge } from '../watchdog.ts';
import type { Job, JobOptions } from './job.ts';

export function createWorkloadJob(file: string, { skipVerify }: JobOptions): Job {
  const { result: workload, files } = withFilesRead(() => readWorkload(file));
  const { code, buffers } = workload;
  return {
    name: file,
    targets: code.targets,
    inputFiles: [...files, code.file, ...(code.compilerFlags ? includedFiles(code.file, code.compilerFlags) : [])],
    outputFiles: buffers.flatMap((buffer) => buffer.saveTo ?? []),
    run: (host) => {
      watchIfLarge(buffers.reduce((sum, { length }) => sum + length, 0));
      return runWorkload(workload, host, { skipVerify });
    },
    withoutOutputs: { name: file, run: (host) => runWorkload(workload, host, { skipVerify, skipSaving: true }) },
  };
}
