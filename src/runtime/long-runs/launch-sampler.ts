import type { KernelLaunch } from '../../protocol/kernel/launch.ts';

/** The first launch meets cold caches, so a second is timed before any is estimated. */
const FIRST_SAMPLES = 2;

/** One timed launch: from its packet being ready to the kernel's start, to its end, and to its completion signal. */
export interface Sample {
  readonly leadPs: number;
  readonly kernelPs: number;
  readonly trailPs: number;
  readonly instructions: number;
}

interface Series {
  launches: number;
  samples: number;
  latest: Sample | undefined;
}

/** Times a few of the launches that have one kernel and one shape, and lets the latest of them stand for the rest. */
export class LaunchSampler {
  private readonly series: Map<string, Series> = new Map();

  constructor(private readonly period: number) {}

  /** The sample to go by, or undefined if this launch is to be timed. */
  sampleFor(launch: KernelLaunch): Sample | undefined {
    const series = this.seriesOf(launch);
    const turn = series.launches++ - (FIRST_SAMPLES - 1);
    return series.samples < FIRST_SAMPLES || turn % this.period === 0 ? undefined : series.latest;
  }

  learn(launch: KernelLaunch, sample: Sample): void {
    const series = this.seriesOf(launch);
    series.samples++;
    series.latest = sample;
  }

  private seriesOf({ processId, kernel, gridSize, workGroupSize, workGroupCount, needs }: KernelLaunch): Series {
    const key = [processId, kernel.name, gridSize, workGroupSize, workGroupCount, needs.ldsBytes].join();
    if (!this.series.has(key)) this.series.set(key, { launches: 0, samples: 0, latest: undefined });
    return this.series.get(key)!;
  }
}
