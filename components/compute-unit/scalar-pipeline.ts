import {
  type AccessPart,
  type Clock,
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
  private readonly coalescer: Coalescer;
  private readonly outbox: Outbox<MemoryRequest, MemoryReply>;

  constructor(context: CommonContext, listener: PipelineListener) {
    const { ports, parameters, clock } = context;
    const { scalarLatency } = context.statistics;
    this.clock = clock;
    this.coalescer = Coalescer.for(parameters);
    this.outbox = new Outbox(ports.scalar);
    ports.scalar.messages.subscribe(({ request }) => {
      const operation = request.state as Operation;
      const doneCycle = clock.cycle + parameters.responseCycles;
      scalarLatency.record(doneCycle - operation.issueCycle);
      operation.answer(doneCycle, listener);
    });
  }

  /** A cache instruction has no `part`. */
  send(operation: Operation, type: MemoryRequestType, origin: Origin, part: AccessPart | undefined): void {
    const { coalescer } = this;
    if (part !== undefined) coalescer.addLanes(part, type === 'Atomic');
    const request = coalescer.takeRequest(type, origin);
    request.state = operation;
    operation.unanswered++;
    this.outbox.send(request, operation.issueCycle - this.clock.cycle + 1);
  }
}
