import {
  type ComponentHooks,
  type ContextArea,
  type KernelLaunch,
  type MatrixTraits,
  type MemoryAccess,
  type Preempt,
  type SavedWorkGroup,
  type StartWorkGroup,
  WaveDone,
  WorkGroupSaved,
} from 'gcnsim/component';
import type { CommonContext } from './common-declaration.ts';
import { ContextSwitcher, liveWavesOf } from './context-switcher.ts';
import type { InstructionCosts } from './instruction-costs.ts';
import { MemoryUnit } from './memory-unit.ts';
import { describeWait, Readiness } from './readiness.ts';
import { RegisterWindow } from './register-window.ts';
import { ResidentWave, type Awaitable, type PipelineListener, type ResidentGroup } from './resident-wave.ts';
import { matrixOperationStatistics } from './statistics.ts';
import { type Counts, Stall, Tally, Tenant } from './tally.ts';

/** What every compute unit does for its waves from start to end. A subclass decides when each of them issues. */
export abstract class WaveIssuer<Context extends CommonContext> implements ComponentHooks, PipelineListener {
  protected readonly readiness: Readiness;
  protected readonly memory: MemoryUnit;
  private readonly tenants: Map<KernelLaunch, Tenant> = new Map();
  private readonly groups: Set<ResidentGroup> = new Set();
  /** Made when it is first needed. */
  private switcher: ContextSwitcher | undefined = undefined;
  /** Up to which `activeCycles` has been counted. */
  private countedCycle: number = 0;

  constructor(
    protected readonly context: Context,
    protected readonly costs: InstructionCosts,
  ) {
    this.readiness = new Readiness(context.events.issue);
    this.memory = new MemoryUnit(context, this);
    context.ports.dispatch.messages.subscribe((request) => {
      if (request.type === 'Preempt') this.preempt(request);
      else if (request.saved === undefined) this.startWorkGroup(request);
      else this.resumeWorkGroup(request, request.saved);
    });
  }

  abstract vectorPipelineReopened(cycle: number): void;

  /** A wave has become resident, and its first instruction has yet to be prepared. */
  protected abstract admit(wave: ResidentWave, cycle: number): void;

  /** A wave is preempted, and must not issue again. It resumes as another object. */
  protected abstract withdraw(wave: ResidentWave): void;

  /** A wave that was blocked can issue from its `readyCycle` on. */
  protected abstract wake(wave: ResidentWave): void;

  answered(wave: ResidentWave, awaited: Awaitable): void {
    if (wave.blockedOn !== awaited) return;
    wave.blockedOn = undefined;
    if (this.switcher?.takeAnswer(wave)) return;
    if (this.readiness.resolve(wave)) this.wake(wave);
  }

  settleStatistics(): void {
    for (const tenant of this.tenants.values()) tenant.settle(this.context.statistics);
    this.countActiveCycles(this.context.clock.cycle);
  }

  *waitingFor(): Iterable<string> {
    for (const group of this.groups) {
      if (!this.switcher?.isSwitching(group)) yield* liveWavesOf(group).map(describeWait);
      else
        yield `work-group ${group.request.workGroupIndex} of ${group.tenant.launch.kernel.name} switches its context`;
    }
    const { length } = this.memory.vector.outbox;
    if (length > 0) yield `${length} vector memory requests wait for room at the L1`;
  }

  /** At the head of a stretch, executes and counts all of it. */
  protected execute(wave: ResidentWave, cycle: number): MemoryAccess | undefined {
    const { cost, tally } = wave;
    this.readiness.announce(wave, cycle);
    tally[Tally.firstSlotStall + cost.slot] += cycle - wave.readyCycle;
    return cost.counts === undefined ? undefined : this.executeStretch(wave, cost.counts, cycle);
  }

  /** These skip the tally, whose small integers they would soon outgrow. */
  protected countMatrix({ tenant: { launch } }: ResidentWave, { type, operations, sparse }: MatrixTraits): void {
    const { statistics } = this.context;
    statistics.matrixInstructions.addFor(launch);
    statistics[matrixOperationStatistics[type]].addFor(launch, operations);
    if (sparse) statistics.matrixSparseOperations.addFor(launch, operations);
  }

  /** Asks for what the wave's next instruction needs. Returns whether its `readyCycle` is known. */
  protected prepare(wave: ResidentWave, cycle: number): boolean {
    const { registers } = wave;
    if (registers?.admit(wave.cost.instruction)) this.memory.private.moveRegisters(wave, registers, cycle);
    return this.readiness.resolve(wave);
  }

  /** Lets the group's waves go on at `openCycle` if the barrier is complete. Waves that have ended no longer count. */
  protected tryBarrier({ atBarrier }: ResidentGroup, cycle: number, openCycle: number): void {
    if (atBarrier.length === 0 || atBarrier[0].wavefront.waitsAtBarrier) return;
    for (const wave of atBarrier) {
      this.readiness.stall(wave, Stall.barrier, openCycle);
      if (this.prepare(wave, cycle)) this.wake(wave);
    }
    atBarrier.length = 0;
  }

  protected end(wave: ResidentWave, cycle: number): void {
    const { ports, clock } = this.context;
    const { group, wavefront } = wave;
    this.noteDeparture(wave, cycle);
    const isLast = --group.liveWaves === 0;
    if (isLast) this.removeGroup(group, cycle);
    const done = new WaveDone(group.request, wavefront.indexInGroup, isLast);
    ports.dispatch.reply(group.request, done, cycle - clock.cycle + 1);
  }

  private executeStretch(wave: ResidentWave, counts: Counts, cycle: number): MemoryAccess | undefined {
    const { cost, wavefront } = wave;
    wave.tenant.count(cost.serial, counts);
    const access = cost.isAlone ? wavefront.issue(cycle) : wavefront.issueStretch!(cycle, wave);
    if (!(wave.ended = wavefront.ended)) wave.afterStretch = this.costs.nextOf(wavefront);
    return access;
  }

  /** Call it before `groups` changes. Turns are played ahead of the clock, so `cycle` may have been counted already. */
  private countActiveCycles(cycle: number): void {
    if (cycle <= this.countedCycle) return;
    if (this.groups.size > 0) this.context.statistics.activeCycles.add(cycle - this.countedCycle);
    this.countedCycle = cycle;
  }

  private startWorkGroup(request: StartWorkGroup): void {
    const { location, clock } = this.context;
    const { cycle } = clock;
    const { launch, plan, residency } = request.setup;
    const { vgprs } = launch.needs;
    const site = { computeUnit: location.index, scratchOffsets: request.slotOffsets };
    const { waves } = launch.startWorkGroup(request.workGroupIndex, site);
    const group = this.addGroup(request, waves.length);
    for (const wavefront of waves) {
      const registers = plan.spillArea && new RegisterWindow(vgprs, plan.residentVgprs, residency.track(vgprs));
      const simd = request.simds[wavefront.indexInGroup];
      const wave = new ResidentWave(wavefront, this.costs.nextOf(wavefront), simd, group, registers, cycle);
      group.waves.push(wave);
      this.noteArrival(wave, cycle);
      if (this.prepare(wave, cycle)) this.wake(wave);
    }
  }

  private preempt({ start, area }: Preempt): void {
    const group = [...this.groups].find(({ request }) => request === start);
    if (group === undefined) return;
    const switcher = (this.switcher ??= new ContextSwitcher(this.context, this.memory));
    if (switcher.isSwitching(group)) return switcher.abandonRestore(group, () => this.handBack(group, area));
    const { cycle } = this.context.clock;
    for (const wave of liveWavesOf(group)) {
      wave.blockedOn = undefined;
      this.withdraw(wave);
      this.noteDeparture(wave, Math.max(cycle, Math.ceil(wave.readyCycle)));
    }
    switcher.save(group, area, () => this.handBack(group, area));
  }

  private handBack(group: ResidentGroup, area: ContextArea): void {
    const waves = liveWavesOf(group);
    this.removeGroup(group, this.context.clock.cycle);
    const saved: SavedWorkGroup = {
      workGroup: waves[0].wavefront.workGroup,
      area,
      liveWaves: waves.map(({ wavefront }) => wavefront.indexInGroup),
      state: waves,
    };
    this.context.ports.dispatch.reply(group.request, new WorkGroupSaved(group.request, saved));
  }

  private resumeWorkGroup(request: StartWorkGroup, { area, liveWaves, state }: SavedWorkGroup): void {
    const { clock } = this.context;
    const group = this.addGroup(request, liveWaves.length);
    const rebuild = (index: number, position: number): ResidentWave => {
      return (state as ResidentWave[])[position].resumedOn(request.simds[index], group, clock.cycle);
    };
    group.waves.push(...liveWaves.map(rebuild));
    (this.switcher ??= new ContextSwitcher(this.context, this.memory)).restore(group, area, () => {
      // Afresh, so that their time counts from now.
      group.waves.splice(0, Infinity, ...liveWaves.map(rebuild));
      for (const wave of group.waves) {
        this.noteArrival(wave, clock.cycle);
        if (wave.wavefront.waitsAtBarrier) group.atBarrier.push(wave);
        else if (this.prepare(wave, clock.cycle)) this.wake(wave);
      }
    });
  }

  private addGroup(request: StartWorkGroup, liveWaves: number): ResidentGroup {
    const { launch } = request.setup;
    const tenant = this.tenants.get(launch) ?? new Tenant(launch, this.context.location);
    if (tenant.workGroups++ === 0) this.tenants.set(launch, tenant);
    const group: ResidentGroup = { request, tenant, waves: [], liveWaves, atBarrier: [] };
    this.countActiveCycles(this.context.clock.cycle);
    this.groups.add(group);
    return group;
  }

  private removeGroup(group: ResidentGroup, cycle: number): void {
    const { tenant } = group;
    this.countActiveCycles(cycle);
    this.groups.delete(group);
    if (--tenant.workGroups > 0) return;
    tenant.settle(this.context.statistics);
    this.tenants.delete(tenant.launch);
  }

  private noteArrival(wave: ResidentWave, cycle: number): void {
    const { waveStart } = this.context.events;
    this.admit(wave, cycle);
    if (waveStart.observed) waveStart.emit({ wave: wave.wavefront, simd: wave.simd, startCycle: cycle });
  }

  private noteDeparture({ wavefront, simd, startCycle }: ResidentWave, cycle: number): void {
    const { events, statistics } = this.context;
    statistics.waveLifetime.record(cycle - startCycle);
    if (events.waveEnd.observed) events.waveEnd.emit({ wave: wavefront, simd, startCycle, endCycle: cycle });
  }
}
