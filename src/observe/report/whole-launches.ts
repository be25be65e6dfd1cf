import { PS_PER_NS } from '../../engine/clock.ts';

/** An entry of a report's `kernels`, which is what one GPU ran of a launch. */
export interface LaunchEntry {
  readonly process?: number;
  readonly launchIndex?: number;
  readonly startNs: number;
  readonly endNs: number;
}

/** A launch that is spread over several GPUs lasts from the first start of its parts to their last end. */
export interface WholeLaunch<Part extends LaunchEntry> {
  readonly parts: Part[];
  startNs: number;
  endNs: number;
}

/** In the order in which they started. */
export function wholeLaunches<Part extends LaunchEntry>(entries: readonly Part[]): WholeLaunch<Part>[] {
  const launches: WholeLaunch<Part>[] = [];
  const byProcess = new Map<number | undefined, Map<number, WholeLaunch<Part>>>();
  for (const part of entries) {
    const { process, launchIndex = launches.length, startNs, endNs } = part;
    const byIndex = byProcess.get(process) ?? byProcess.set(process, new Map()).get(process)!;
    const launch = byIndex.get(launchIndex);
    if (launch) {
      launch.parts.push(part);
      launch.startNs = Math.min(launch.startNs, startNs);
      launch.endNs = Math.max(launch.endNs, endNs);
    } else {
      launches.push({ parts: [part], startNs, endNs });
      byIndex.set(launchIndex, launches.at(-1)!);
    }
  }
  return launches;
}

/** The sum of their times, leaving out what lies before `fromNs`. Whole picoseconds add up exactly. */
export function totalNs(spans: readonly Pick<LaunchEntry, 'startNs' | 'endNs'>[], fromNs: number = 0): number {
  let totalPs = 0;
  for (const { startNs, endNs } of spans) {
    totalPs += Math.round(Math.max(endNs - Math.max(startNs, fromNs), 0) * PS_PER_NS);
  }
  return totalPs / PS_PER_NS;
}
