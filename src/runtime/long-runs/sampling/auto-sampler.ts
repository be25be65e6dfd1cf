import type { System } from '../../../assembly/system/system.ts';
import type { Engine } from '../../../engine/engine.ts';
import type { Actor, Pipeline } from '../../../engine/timer.ts';
import type { Machine } from '../../../execution/machine.ts';
import { BlockCounter } from '../../../execution/sampling/block-counter.ts';
import { takeFingerprint, type Fingerprint } from '../../../execution/sampling/fingerprint.ts';
import { SampledLaunch } from '../../../execution/sampling/sampled-launch.ts';
import { WholeRun } from '../../../execution/sampling/whole-run.ts';
import type { RunningLaunch } from '../../../execution/waves/running-launch.ts';
import type { RunLog, StreamRecord } from '../../../observe/report/run-log.ts';
import type { ReadyDispatch } from '../../../protocol/kernel/device-work.ts';
import { computeOccupancy } from '../../../protocol/kernel/occupancy.ts';
import type { BufferRegistry } from '../../memory/buffer-registry.ts';
import type { GpuModel } from '../../platform/gpu-model.ts';
import type { Gpu } from '../../platform/gpu.ts';
import type { PlatformProcess } from '../../platform/platform-process.ts';
import { bookEstimate } from './booking.ts';
import { GpuCompany } from './gpu-company.ts';
import { LaunchSampling } from './launch-sampling.ts';
import { changeBetween, Ledger, NO_COUNTS, plus, type Counts } from './ledger.ts';
import { scaled, SeriesTable, sparse, type LaunchSample, type Series } from './repeats.ts';
import { describeWaiting } from './skip-driver.ts';

/** How much of a repeat runs in one event, so that limits and Node's event loop get their turn. */
const BATCH_INSTRUCTIONS = 2 ** 17;
const UNFINISHED = 'it did not end, so its statistics and energy cover only what was timed';

/** The part of the platform that sampling needs. */
export interface SamplingPlatform {
  readonly engine: Engine;
  readonly machine: Machine;
  readonly model: GpuModel;
  readonly gpus: readonly Gpu[];
  readonly log: RunLog;
  readonly processes: readonly PlatformProcess[];
  readonly buffers: BufferRegistry;
  readonly system: System | undefined;
}

interface Job {
  readonly packet: ReadyDispatch;
  readonly launch: SampledLaunch;
  readonly stream: StreamRecord;
  readonly series: Series;
  readonly fingerprint: Fingerprint | undefined;
}

/** `--sample auto`: runs each kernel as a repeat of an earlier one, or in the timing model with skips. */
export class AutoSampler {
  readonly company: GpuCompany;
  private readonly ledger: Ledger;
  private readonly blocks: BlockCounter;
  private readonly series: SeriesTable = new SeriesTable();
  private readonly actor: Actor;
  /** The skips under way, each of which returns whether it has more to do. */
  private readonly skips: (() => boolean)[] = [];
  /** By GPU: the kernel that has got ahead of simulated time. */
  private readonly ahead: Map<number, Job> = new Map();

  constructor(
    private readonly platform: SamplingPlatform,
    private readonly delays: Pipeline<() => void>,
  ) {
    const { engine, model, processes } = platform;
    this.company = new GpuCompany(processes);
    this.ledger = new Ledger(() => platform.system!.liveStatistics());
    this.blocks = new BlockCounter(platform.machine.executor);
    this.actor = { engine, clock: engine.clock(model.clockHz), path: 'the sampler' };
  }

  /** Does a short piece of a skip. The engine must stand still until this returns false. */
  skipSome(): boolean {
    const skip = this.skips.at(0);
    if (skip && !skip()) this.skips.shift();
    return skip !== undefined;
  }

  /** For every kernel, however it is simulated. */
  noteReady(stream: StreamRecord): void {
    this.company.noteReady(stream);
    const overtaken = this.ahead.get(stream.gpu);
    if (!overtaken) return;
    this.company.noteSurprise(stream.gpu);
    this.platform.log.noteSampling(overtaken.launch.real, {
      samplingNote: 'a kernel joined it after it had skipped ahead, so the two contend too little',
    });
  }

  /** `startServices` does that part of the packet's `start` without which no wave may run. */
  run(packet: ReadyDispatch, stream: StreamRecord, startServices: () => void): void {
    const { dieLayout } = this.platform.model.limits;
    const launch = new SampledLaunch(packet.launch as RunningLaunch, dieLayout.unitsByDie(packet.computeUnits));
    const series = this.series.get(seriesKeyOf(packet, launch.real, stream));
    let fingerprint: Fingerprint | undefined;
    if (series.wantsFingerprint && !this.obstacleFor(stream) && !launch.aborted) {
      startServices();
      fingerprint = takeFingerprint(launch.supply, this.actor.clock.cycle);
    }
    const job = { packet, launch, stream, series, fingerprint };
    const sample = fingerprint && !describeWaiting(fingerprint.mix) && series.sampleFor(fingerprint);
    if (sample) this.repeat(job, sample);
    else this.time(job);
  }

  private obstacleFor(stream: StreamRecord): string | undefined {
    // Skipped work would leave the pages where they were, for later kernels and for the host.
    const isManaged = this.platform.buffers.recordsOf(stream.process).some(({ kind }) => kind === 'managed');
    return isManaged ? 'its process has managed memory' : this.company.describeFor(stream);
  }

  private time(job: Job): void {
    const { packet, launch, stream, series, fingerprint } = job;
    const { engine, gpus, log } = this.platform;
    const { company, ledger, delays } = this;
    const sampling: LaunchSampling = new LaunchSampling(launch, {
      actor: this.actor,
      ledger,
      blocks: this.blocks,
      obstacle: () => this.obstacleFor(stream),
      pause: (skip) => {
        this.ahead.set(stream.gpu, job);
        log.noteInterimSampling(launch.real, () => ({
          estimated: true,
          ...sampling.soFar,
          samplingNote: UNFINISHED,
        }));
        this.skips.push(skip);
        engine.stop();
      },
    });
    const { disturbances } = company;
    const moment = (): { timePs: number; counts: Counts } => ({
      timePs: engine.nowPs,
      counts: fingerprint ? ledger.read() : NO_COUNTS,
    });
    const ready = moment();
    let [started, ended] = [ready, ready];
    let busyGpus: ReadonlySet<number>;
    let skippedPs = 0;
    const start = (): void => {
      started = { timePs: engine.nowPs, counts: ledger.read() };
      busyGpus = company.busyGpus;
      packet.start();
      sampling.start(started.counts);
    };
    const end = (): void => {
      const estimate = sampling.finish();
      const { obstacle, issued } = sampling;
      if (obstacle) log.noteSampling(launch.real, { samplingNote: `timed in full while ${obstacle}` });
      if (estimate) log.noteSampling(launch.real, { estimated: true, timedInstructions: issued });
      skippedPs = Math.max(Math.round(estimate?.timePs ?? 0), 0);
      const finish = (): void => {
        const site = { gpu: stream.gpu, busyGpus, startCounts: started.counts, cyclePs: this.actor.clock.periodPs };
        if (estimate) bookEstimate(launch, estimate, { system: this.platform.system!, ledger, ...site });
        ended = moment();
        packet.end();
      };
      if (skippedPs > 0) delays.after(skippedPs, finish);
      else finish();
    };
    const retire = (): void => {
      const countsBetween = (from: Counts, to: Counts): Counts =>
        ledger.attribute(changeBetween(from, to), stream.gpu, busyGpus);
      series.noteTimed(launch.instructions);
      if (sampling.hasWaited) series.giveUp();
      else if (fingerprint && disturbances === company.disturbances && launch.instructions > 0) {
        series.learn(fingerprint, {
          leadPs: started.timePs - ready.timePs,
          kernelPs: ended.timePs - started.timePs,
          trailPs: engine.nowPs - ended.timePs,
          instructions: launch.instructions,
          leadCounts: sparse(countsBetween(ready.counts, started.counts)),
          kernelCounts: sparse(countsBetween(started.counts, ended.counts)),
          tally: launch.tally.slice(),
        });
      }
      this.retire(job);
    };
    const retireInTime = (): void => (skippedPs > 0 ? delays.after(skippedPs, retire) : retire());
    gpus[stream.gpu].deliverPacket(Object.assign({}, packet, { launch, start, end, retire: retireInTime }), 'timing');
  }

  /** Runs the kernel functionally, with the sample's overheads, and its time and counts for each instruction. */
  private repeat(job: Job, sample: LaunchSample): void {
    const { packet, launch, stream, series } = job;
    const { engine, model, log } = this.platform;
    const { ledger, delays } = this;
    const { workGroupsPerGpu } = computeOccupancy(launch.needs, model.limits);
    const run = new WholeRun(launch.supply, workGroupsPerGpu);
    const startPs = engine.nowPs + sample.leadPs;
    const end = (): void => {
      const scale = launch.instructions / sample.instructions;
      ledger.add(scaled(sample.kernelCounts, scale));
      sample.tally.forEach((amount, slot) => (launch.tally[slot] = plus(0, amount * scale)));
      series.checkRepeat(sample, launch.instructions);
      packet.end();
      delays.after(sample.trailPs, () => this.retire(job));
    };
    const runBatch = (): void => {
      run.runBatch(BATCH_INSTRUCTIONS, this.actor.clock.cycle);
      delays.at(startPs + (sample.kernelPs * launch.instructions) / sample.instructions, run.ended ? end : runBatch);
      // A batch takes as long on the host as thousands of other events.
      engine.stop();
    };
    this.ahead.set(stream.gpu, job);
    delays.at(startPs, () => {
      ledger.add(scaled(sample.leadCounts, 1));
      packet.start();
      log.noteSampling(launch.real, { estimated: true, timedInstructions: 0 });
      runBatch();
    });
  }

  private retire(job: Job): void {
    if (this.ahead.get(job.stream.gpu) === job) this.ahead.delete(job.stream.gpu);
    job.packet.retire();
  }
}

function seriesKeyOf(packet: ReadyDispatch, launch: RunningLaunch, { process, gpu }: StreamRecord): string {
  const { kernel, gridSize, workGroupSize, workGroupCount, needs } = launch;
  const shape = [gridSize, workGroupSize, workGroupCount, needs.ldsBytes, needs.privateBytes];
  return [process, gpu, kernel.name, shape, packet.acquireScope, packet.releaseScope, packet.computeUnits].join(' ');
}
