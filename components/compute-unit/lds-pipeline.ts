import {
  type AccessPart,
  type Clock,
  type Histogram,
  LATER,
  type LdsReply,
  LdsRequest,
  type LdsRequestType,
  type Origin,
  Outbox,
  WAVEFRONT_LANES,
} from 'gcnsim/component';
import type { CommonContext } from './common-declaration.ts';
import type { Operation, PipelineListener } from './resident-wave.ts';

/** A request is built by `add` calls and ended by `send`. The wait counters bound how many are in flight. */
export class LdsPipeline {
  /** When the LDS had room for the last request. Its wave can go on only then. */
  entryCycle: number = 0;
  private readonly outbox: Outbox<LdsRequest, LdsReply>;
  private readonly clock: Clock;
  private readonly latency: Histogram;
  private readonly responseCycles: number;
  private rows: number[][] | undefined = undefined;
  private bytesPerLane: number = 4;

  constructor(context: CommonContext, listener: PipelineListener) {
    const { ports, parameters, clock } = context;
    this.clock = clock;
    this.latency = context.statistics.ldsLatency;
    this.responseCycles = parameters.responseCycles;
    this.outbox = new Outbox(ports.lds);
    ports.lds.messages.subscribe(({ request }) => {
      const operation = request.state as Operation;
      operation.answer(this.noteReply(operation, clock.cycle), listener);
    });
  }

  get isEmpty(): boolean {
    return this.rows === undefined;
  }

  add({ addresses, lanes, count, bytesPerLane }: AccessPart): void {
    const row = LdsRequest.newRow();
    if (count === WAVEFRONT_LANES) {
      for (let lane = 0; lane < WAVEFRONT_LANES; lane++) row[lane] = addresses[lane] | 0;
    } else {
      for (let lane = 0; lane < WAVEFRONT_LANES; lane++) row[lane] = -1;
      for (let index = 0; index < count; index++) row[lanes[index]] = addresses[index] | 0;
    }
    this.addRow(row, bytesPerLane);
  }

  /** One dword for every lane, in a row. */
  addRegister(address: number): void {
    const row = LdsRequest.newRow();
    for (let lane = 0; lane < WAVEFRONT_LANES; lane++) row[lane] = address + lane * 4;
    this.addRow(row, 4);
  }

  send(operation: Operation, type: LdsRequestType, origin: Origin, cycle: number): void {
    const request = this.takeRequest(operation, type, origin);
    request.simd = operation.wave.simd;
    const replyCycle = this.outbox.ask(request, cycle - this.clock.cycle + 1);
    this.entryCycle = request.entryCycle;
    if (replyCycle === LATER) operation.unanswered++;
    else operation.notBefore(this.noteReply(operation, replyCycle));
  }

  /** Ends a write whose data has yet to come from the L1. */
  sendOnDelivery(operation: Operation, origin: Origin): void {
    const request = this.takeRequest(operation, 'LdsWrite', origin);
    operation.unanswered++;
    operation.deliver = (cycle): void => this.outbox.send(request, cycle - this.clock.cycle + 1);
  }

  private takeRequest(operation: Operation, type: LdsRequestType, origin: Origin): LdsRequest {
    const rows = this.rows ?? [];
    const request = new LdsRequest(type, rows, this.bytesPerLane, origin, true);
    request.state = operation;
    this.rows = undefined;
    return request;
  }

  /** Returns the cycle from which the wave can use it. */
  private noteReply({ isInstruction, issueCycle }: Operation, replyCycle: number): number {
    const doneCycle = replyCycle + this.responseCycles;
    if (isInstruction) this.latency.record(doneCycle - issueCycle);
    return doneCycle;
  }

  private addRow(row: number[], bytesPerLane: number): void {
    // A push would make room for 16 more, and hardly any instruction has over two.
    if (this.rows === undefined) this.rows = [row];
    else if (this.rows.length === 1) this.rows = [this.rows[0], row];
    else this.rows.push(row);
    this.bytesPerLane = bytesPerLane;
  }
}
