import type { MemoryRequest } from 'gcnsim/component';
import type { ResidentWave } from './resident-wave.ts';

/** One memory instruction or register transfer, from its issue until its wave can see it done. */
export class Operation {
  /** Requests that have no answer yet. `doneCycle` is final when this is 0. */
  unanswered: number = 0;
  doneCycle: number;
  /** How long the data of a reply takes to reach the VGPRs. */
  returnCycles: number = 0;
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

  /** One of its requests has its reply, which the wave can use from `cycle` on. */
  answer(cycle: number, listener: PipelineListener): void {
    if (cycle > this.doneCycle) this.doneCycle = cycle;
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

/** `vmcnt` or `lgkmcnt`. Operations leave it in the order in which they issued (GCN3 manual, 4.4). */
export class WaitCounter {
  /** When the last of the operations that have left was done. */
  settledCycle: number = 0;
  private length: number = 0;
  private oldest: Operation | undefined = undefined;
  private newest: Operation | undefined = undefined;

  get unanswered(): number {
    let count = 0;
    for (let operation = this.oldest; operation; operation = operation.next) if (operation.unanswered > 0) count++;
    return count;
  }

  add(operation: Operation): void {
    if (this.length++ === 0) this.oldest = operation;
    else this.newest!.next = operation;
    this.newest = operation;
  }

  /** Lets all but the newest `allowed` operations leave, or returns the first of them that has no answer yet. */
  settle(allowed: number): Operation | undefined {
    for (; this.length > allowed; this.length--) {
      const oldest = this.oldest!;
      if (oldest.unanswered > 0) return oldest;
      if (oldest.doneCycle > this.settledCycle) this.settledCycle = oldest.doneCycle;
      this.oldest = oldest.next;
      // Or one that V8 has moved to its old generation would keep all that follow it alive.
      oldest.next = undefined;
    }
    return undefined;
  }
}
