import type {
  AccessKind,
  BriefRead,
  MemoryRequest,
  Origin,
  ProgramInstruction,
  StartWorkGroup,
  Wavefront,
} from 'gcnsim/component';
import type { InstructionCost } from './instruction-costs.ts';
import type { MatrixResults } from './matrix-results.ts';
import type { RegisterWindow } from './register-window.ts';
import type { Tenant } from './tally.ts';
import { WaitCounter } from './wait-counter.ts';

export interface ResidentGroup {
  readonly request: StartWorkGroup;
  readonly tenant: Tenant;
  readonly waves: ResidentWave[];
  liveWaves: number;
  readonly atBarrier: ResidentWave[];
}

/** The timing state of one wave. V8 lays fields out as they are assigned, so those of every instruction come first. */
export class ResidentWave {
  readonly wavefront: Wavefront;
  /** That of the instruction that issues next. */
  cost: InstructionCost;
  /** That of the head of the stretch that follows, unless it has `ended`. */
  afterStretch: InstructionCost;
  ended: boolean;
  /** That of its `tenant`. */
  readonly tally: Float64Array;
  /** Its time is accounted for up to here. Once nothing blocks it, this is when it can issue. */
  readyCycle: number;
  /** Its bit in its SIMD's masks. */
  bit: number;
  /** An instruction that ends past this offset needs the fetch unit's attention. */
  fetchMark: number;
  issued: number;
  /** Present under a register limit. */
  readonly registers: RegisterWindow | undefined;
  /** Present from its first matrix instruction on. */
  matrixResults: MatrixResults | undefined;
  /** Its `InterlockState`. */
  scalarResultCycle: number;
  blockCycle: number;

  /** What it waits for, while the end of that is unknown. */
  blockedOn: Awaitable | undefined;
  readonly simd: number;
  readonly vmcnt: WaitCounter<Operation>;
  readonly lgkmcnt: WaitCounter<Operation>;
  readonly tenant: Tenant;
  /** The offsets up to which its instruction buffer is filled, and will be once its last fetch has been taken in. */
  bufferEnd: number;
  fetchEnd: number;
  /** What `fetchMark` becomes then. */
  nextFetchMark: number;
  /** That fetch while it is in flight, and after that, from when its lines can be used. */
  fetch: MemoryRequest | undefined;
  fetchedCycle: number;

  readonly group: ResidentGroup;
  readonly startCycle: number;
  /** The registers that its next instruction waits for. */
  fill: Operation | undefined;
  /** All its register spills. */
  spills: Operation | undefined;
  /** By `Stall`, since its last instruction. Kept only while the `issue` event is observed. */
  stalls: number[] | undefined;
  /** Shared by the states of a wave that has been preempted. Its wavefront may still ask an earlier one for `next`. */
  private carried: { latest: ResidentWave } | undefined;

  constructor(
    wavefront: Wavefront,
    cost: InstructionCost,
    simd: number,
    group: ResidentGroup,
    registers: RegisterWindow | undefined,
    startCycle: number,
  ) {
    this.wavefront = wavefront;
    this.cost = this.afterStretch = cost;
    this.ended = false;
    this.tally = group.tenant.tally;
    this.readyCycle = startCycle;
    this.bit = 0;
    this.fetchMark = -1;
    this.issued = 0;
    this.registers = registers;
    this.matrixResults = undefined;
    this.scalarResultCycle = this.blockCycle = 0;
    this.blockedOn = undefined;
    this.simd = simd;
    this.vmcnt = new WaitCounter();
    this.lgkmcnt = new WaitCounter();
    this.tenant = group.tenant;
    this.bufferEnd = this.fetchEnd = this.nextFetchMark = this.fetchedCycle = 0;
    this.fetch = undefined;
    this.group = group;
    this.startCycle = startCycle;
    this.fill = this.spills = this.stalls = this.carried = undefined;
  }

  get next(): ProgramInstruction {
    return (this.carried?.latest ?? this).cost.instruction;
  }

  /** Its state where it goes on after a preemption, which may have come within a stretch. */
  resumedOn(simd: number, group: ResidentGroup, cycle: number): ResidentWave {
    const resumed = new ResidentWave(this.wavefront, this.cost, simd, group, this.registers, cycle);
    resumed.afterStretch = this.afterStretch;
    resumed.issued = this.issued;
    (this.carried ??= { latest: resumed }).latest = resumed;
    resumed.carried = this.carried;
    return resumed;
  }

  /** Moves on from the instruction that has issued, and returns the cost of the next. */
  advance(): InstructionCost {
    this.issued++;
    return (this.cost = this.cost.following ?? this.afterStretch);
  }

  /** Fills in a brief for a read of its own. */
  inBrief(brief: BriefRead, address: number, bytes: number): BriefRead {
    const { launch, processId } = this.tenant;
    brief.address = address;
    brief.bytes = bytes;
    brief.processId = processId;
    if (brief.launch !== launch) brief.launch = launch;
    return brief;
  }

  /** The hardware's own accesses, which are fetches and register transfers, have no `instruction`. */
  origin(kind: AccessKind, virtualAddress: number, instruction: ProgramInstruction | undefined): Origin {
    const { launch, processId, gpu, computeUnit } = this.tenant;
    return {
      kind,
      processId,
      gpu,
      computeUnit,
      launch,
      wave: this.wavefront,
      instruction,
      sequence: this.issued,
      virtualAddress,
    };
  }
}

/** One memory instruction or register transfer, from its issue until its wave can see it done. */
export class Operation {
  /** Requests that have no answer yet. `doneCycle` is final when this is 0. */
  unanswered: number = 0;
  doneCycle: number;
  /** How long the data of a reply takes to reach the VGPRs. */
  returnCycles: number = 0;
  /** For a load straight to LDS: writes the data there, from the cycle in which it has arrived. */
  deliver: ((cycle: number) => void) | undefined = undefined;
  /** The one behind it on its wait counter. */
  next: Operation | undefined = undefined;

  constructor(
    readonly wave: ResidentWave,
    readonly issueCycle: number,
    /** Otherwise it moves spilled registers. */
    readonly isInstruction: boolean,
  ) {
    this.doneCycle = issueCycle;
  }

  notBefore(cycle: number): void {
    if (cycle > this.doneCycle) this.doneCycle = cycle;
  }

  /** One of its requests has its reply, which the wave can use from `cycle` on. */
  answer(cycle: number, listener: PipelineListener): void {
    this.notBefore(cycle);
    if (--this.unanswered === 0) listener.answered(this.wave, this);
  }
}

/** An operation, or the request of an instruction fetch. */
export type Awaitable = Operation | MemoryRequest;

/** What the pipelines tell the issue logic. */
export interface PipelineListener {
  /** A fetch or an operation has its last reply. */
  answered(wave: ResidentWave, awaited: Awaitable): void;
  /** The L1 has room again, and the vector memory pipeline takes instructions from `cycle` on. */
  vectorPipelineReopened(cycle: number): void;
}
