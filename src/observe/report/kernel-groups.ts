import { groupBy } from './group-by.ts';
import type { KernelReport, Report, Stats } from './report.ts';
import { isTimed } from './time-basis.ts';
import { totalNs, wholeLaunches } from './whole-launches.ts';
import { addUpWork } from './work-totals.ts';

/** All the launches of one kernel by one process. */
export interface KernelGroup {
  readonly label: string;
  readonly launches: number;
  readonly instructions: number;
  readonly longest: KernelReport;
  /** The most GPUs that one launch was spread over. */
  readonly gpus: number;
  /** This and what follows cover only what the statistics cover. A spread launch counts from start to last end. */
  readonly timedNs: number;
  /** The sum of each GPU's time, over which the counters give the rates of one GPU. */
  readonly gpuNs: number;
  /** Ratios do not add up, so take only counters from here. */
  readonly stats: Stats;
}

export function kernelLabel({ name, process }: Pick<KernelReport, 'name' | 'process'>, { processes }: Report): string {
  return processes.length > 1 ? `${name} (${process}: ${processes[process].name})` : name;
}

/** When the statistics were last reset. */
function resetNsOf({ measurement }: Report): number {
  return measurement && measurement.status !== 'warming-up' ? measurement.startNs : 0;
}

/** The stretch of a launch that the statistics cover, which is empty unless it was timed. */
export function measuredSpan(launch: KernelReport, report: Report): readonly [startNs: number, endNs: number] {
  const startNs = Math.max(launch.startNs, resetNsOf(report));
  return [startNs, isTimed(launch) ? Math.max(launch.endNs, startNs) : startNs];
}

/** The longest first. */
export function groupKernels(report: Report): KernelGroup[] {
  const byLabel = groupBy(report.kernels, (entry) => kernelLabel(entry, report));
  const groups = Array.from(byLabel, ([label, entries]): KernelGroup => {
    const { instructions, stats } = addUpWork(entries);
    const launches = wholeLaunches(entries);
    const timed = entries.filter(isTimed);
    return {
      label,
      launches: launches.length,
      instructions,
      longest: entries.reduce((a, b) => (b.endNs - b.startNs > a.endNs - a.startNs ? b : a)),
      gpus: launches.reduce((most, { parts }) => Math.max(most, parts.length), 1),
      timedNs: totalNs(wholeLaunches(timed), resetNsOf(report)),
      gpuNs: totalNs(timed, resetNsOf(report)),
      stats,
    };
  });
  return groups.sort((a, b) => b.timedNs - a.timedNs || b.instructions - a.instructions);
}
