import { MAX_ELEMENTS, type Sample, type SizeParameter } from '../../samples/harness/index.ts';
import { samples } from '../../samples/index.ts';
import { sourceOf } from '../assembly/config/source.ts';
import { targetNames } from '../isa/target.ts';
import { readCount } from '../workload/numbers.ts';
import { atPlace } from '../workload/place.ts';
import type { CheckResult } from '../workload/run-workload.ts';
import type { Job } from './job.ts';
import { createSampleContext, type SampleOptions } from './sample-context.ts';

export const sampleNames: readonly string[] = Object.keys(samples).toSorted();

export async function loadSample(name: string): Promise<Sample> {
  return (await samples[name]()).default;
}

function parseSize(sampleName: string, key: string, declared: SizeParameter, given: unknown): number {
  const source = sourceOf(given ?? declared.default, '--param', `${key} of ${sampleName}`);
  return readCount(source, { min: 1, max: MAX_ELEMENTS, ...declared });
}

/** Takes from `given` the parameters that the sample has. */
export function createSampleJob(
  name: string,
  sample: Sample,
  given: Readonly<Record<string, unknown>> = {},
  options: SampleOptions = {},
): Job {
  const params = Object.fromEntries(
    Object.entries(sample.parameters).map(([key, declared]) => [key, parseSize(name, key, declared, given[key])]),
  );
  return {
    name,
    targets: targetNames,
    inputFiles: [],
    outputFiles: [],
    run: (host) =>
      atPlace(`${name}:`, async (): Promise<CheckResult> => {
        const mismatch = await sample.run(await createSampleContext(name, host, params, options));
        if (mismatch !== undefined) return { status: 'failed', mismatches: [mismatch] };
        return { status: options.skipVerify ? 'skipped' : 'passed', mismatches: [] };
      }),
  };
}
