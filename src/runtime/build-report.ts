import { PS_PER_NS } from '../engine/clock.ts';
import type { HostMeter } from '../observe/report/host-meter.ts';
import {
  REPORT_FORMAT_VERSION,
  type FastForwardReport,
  type KernelReport,
  type ProcessReport,
  type Report,
} from '../observe/report/report.ts';
import { addUpWork } from '../observe/report/work-totals.ts';
import type { KernelSelection } from './long-runs/kernel-selection.ts';
import type { Platform } from './platform.ts';

export function buildReport(platform: Platform, meter: HostMeter, partial: boolean): Report {
  const { model, log, system, machine, window, checkpointing } = platform;
  const { kernels, streams } = log.report();
  const processes = platform.processes.map(({ device: { id, fault }, name, thread, hostThreads }): ProcessReport => ({
    process: id,
    name,
    startNs: thread.startPs / PS_PER_NS,
    endNs: platform.loop.clockOf(thread) / PS_PER_NS,
    hostThreads,
    peakBufferBytes: platform.buffers.peakBytes(id),
    ...addUpWork(streams.filter((stream) => stream.process === id)),
    ...(fault && { fault: fault.message }),
  }));
  const { simds, wavesPerSimd } = model.limits.resources;
  const { checker, instructionProfile } = platform.options;
  const { selection } = platform.kernels;
  const modes = new Set(kernels.map(({ mode }) => mode));
  const statistics = system?.statistics();
  return {
    formatVersion: REPORT_FORMAT_VERSION,
    partial,
    repeatable: processes.every(({ hostThreads }) => hostThreads === 1),
    mode: modes.size > 1 ? 'mixed' : (kernels.at(0)?.mode ?? platform.mode),
    simulatedNs: processes.reduce((latest, { endNs }) => Math.max(latest, endNs), platform.elapsedPs / PS_PER_NS),
    estimated: kernels.some(({ estimated }) => estimated),
    instructions: machine.instructions,
    kernels,
    stats: statistics?.values() ?? {},
    histograms: statistics?.histograms() ?? {},
    instances: system?.instanceStatistics() ?? {},
    streams,
    processes,
    ...(window && { measurement: window.report() }),
    ...(selection && { fastForward: fastForwardReport(kernels, selection) }),
    ...(checkpointing?.restores && { restoredAtLaunch: checkpointing.launchIndex }),
    ...(checker && { hazards: checker.hazards }),
    ...(instructionProfile && { profile: instructionProfile.report() }),
    device: {
      name: model.name,
      target: model.target.name,
      gpus: model.gpus,
      computeUnits: model.limits.computeUnits,
      memoryBytesPerSecond: model.memoryBytesPerSecond,
      simdsPerCu: simds,
      wavesPerCu: simds * wavesPerSimd,
      clockHz: model.clockHz,
    },
    config: model.config.toJSON(),
    host: meter.read(machine.instructions),
  };
}

function fastForwardReport(kernels: readonly KernelReport[], { unmatched }: KernelSelection): FastForwardReport {
  const timed = kernels.filter(({ mode, warming }) => mode === 'timing' && !warming);
  const { kernelNs } = addUpWork(timed.map(({ startNs, endNs }) => ({ kernelNs: endNs - startNs })));
  return { timedKernels: timed.length, timedNs: kernelNs, unmatched };
}
