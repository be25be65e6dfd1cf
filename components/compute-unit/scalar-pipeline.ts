import {
  type AccessPart,
  BriefRead,
  type Clock,
  type Histogram,
  LATER,
  type MemoryReply,
  type MemoryRequest,
  type MemoryRequestType,
  type Origin,
  Outbox,
} from 'gcnsim/component';
import { Coalescer } from './coalescer.ts';
import type { CommonContext } from './common-declaration.ts';
import type { Operation, PipelineListener } from './resident-wave.ts';

export class ScalarMemoryPipeline {
  private readonly clock: Clock;
  private readonly latency: Histogram;
  private readonly responseCycles: number;
  private readonly coalescer: Coalescer;
  private readonly brief: BriefRead;
  private readonly outbox: Outbox<MemoryRequest, MemoryReply>;

  constructor(context: CommonContext, listener: PipelineListener) {
    const { ports, parameters, clock } = context;
    this.clock = clock;
    this.latency = context.statistics.scalarLatency;
    this.responseCycles = parameters.responseCycles;
    this.coalescer = Coalescer.for(parameters);
    this.brief = new BriefRead(parameters.lineSize);
    this.outbox = new Outbox(ports.scalar);
    ports.scalar.messages.subscribe(({ request }) => {
      const operation = request.state as Operation;
      operation.answer(this.noteReply(operation, clock.cycle), listener);
    });
  }

  /** Returns whether a plain load has its answer, without a request. */
  loadInBrief(operation: Operation, { addresses, bytesPerLane }: AccessPart): boolean {
    const { brief } = this;
    const address = addresses[0];
    if ((address & (brief.lineBytes - 1)) + bytesPerLane > brief.lineBytes) return false;
    operation.wave.inBrief(brief, address, bytesPerLane);
    const replyCycle = this.outbox.askInBrief(brief, operation.issueCycle - this.clock.cycle + 1);
    if (replyCycle !== LATER) operation.notBefore(this.noteReply(operation, replyCycle));
    return replyCycle !== LATER;
  }

  /** A cache instruction has no `part`. */
  send(operation: Operation, type: MemoryRequestType, origin: Origin, part: AccessPart | undefined): void {
    const { coalescer } = this;
    if (part !== undefined) coalescer.addLanes(part, type === 'Atomic');
    const request = coalescer.takeRequest(type, origin);
    request.state = operation;
    const replyCycle = this.outbox.ask(request, operation.issueCycle - this.clock.cycle + 1);
    if (replyCycle === LATER) operation.unanswered++;
    else operation.notBefore(this.noteReply(operation, replyCycle));
  }

  /** Returns the cycle from which the wave can use it. */
  private noteReply({ issueCycle }: Operation, replyCycle: number): number {
    const doneCycle = replyCycle + this.responseCycles;
    this.latency.record(doneCycle - issueCycle);
    return doneCycle;
  }
}
