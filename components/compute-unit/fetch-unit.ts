import { BriefRead, type Clock, LATER, type MemoryReply, MemoryRequest, Outbox } from 'gcnsim/component';
import { linesFrom } from './coalescer.ts';
import type { ComputeUnitContext } from './declaration.ts';
import type { PipelineListener, ResidentWave } from './resident-wave.ts';
import { Tally } from './tally.ts';

/** Only a fetch that is known to be needed enters a new page, since the next one may not be mapped. */
const PAGE_BYTES = 4096;

/** Fills the waves' instruction buffers, with one fetch in flight for each. Positions are code object offsets. */
export class FetchUnit {
  private readonly outbox: Outbox<MemoryRequest, MemoryReply>;
  private readonly brief: BriefRead;
  private readonly clock: Clock;
  private readonly responseCycles: number;
  private readonly lineBytes: number;
  private readonly fetchBytes: number;
  private readonly aheadBytes: number;

  constructor(context: ComputeUnitContext, listener: PipelineListener) {
    const { ports, parameters, clock } = context;
    const { responseCycles } = parameters;
    this.outbox = new Outbox(ports.instructions);
    this.brief = new BriefRead(parameters.lineSize);
    this.clock = clock;
    this.responseCycles = responseCycles;
    this.lineBytes = parameters.lineSize;
    this.fetchBytes = parameters.fetchLines * parameters.lineSize;
    this.aheadBytes = parameters.fetchAhead;
    ports.instructions.messages.subscribe(({ request }) => {
      const wave = request.state as ResidentWave;
      if (wave.fetch !== request) return;
      wave.fetch = undefined;
      wave.fetchedCycle = clock.cycle + responseCycles;
      listener.answered(wave, request);
    });
  }

  /** Empties the buffer, as at the start of a wave or after a taken branch. A fetch in flight is ignored. */
  redirect(wave: ResidentWave): void {
    wave.bufferEnd = wave.fetchEnd = wave.cost.start & -this.lineBytes;
    wave.fetch = undefined;
    wave.fetchMark = -1;
  }

  /** Starts a fetch if the buffer runs low and none is in flight. */
  topUp(wave: ResidentWave, cycle: number): void {
    if (wave.fetchEnd > wave.bufferEnd) return;
    const { lineBytes } = this;
    const { cost, bufferEnd } = wave;
    wave.fetchMark = bufferEnd;
    const pageEnd = (cost.end + PAGE_BYTES - 1) & -PAGE_BYTES;
    const end = Math.min(Math.max(bufferEnd + this.fetchBytes, (cost.end + lineBytes - 1) & -lineBytes), pageEnd);
    if (end <= bufferEnd) return;

    const address = cost.codeAddress + bufferEnd;
    const bytes = end - bufferEnd;
    const delayCycles = cycle - this.clock.cycle + 1;
    wave.fetchEnd = end;
    wave.nextFetchMark = end - this.aheadBytes;
    wave.tally[Tally.fetches]++;
    let replyCycle = LATER;
    if (bytes === lineBytes) replyCycle = this.outbox.askInBrief(wave.inBrief(this.brief, address, bytes), delayCycles);
    if (replyCycle === LATER) replyCycle = this.ask(wave, linesFrom(address, bytes, lineBytes), delayCycles);
    if (replyCycle !== LATER) wave.fetchedCycle = replyCycle + this.responseCycles;
  }

  private ask(wave: ResidentWave, lines: readonly number[], delayCycles: number): number {
    const request = new MemoryRequest('Read', lines, this.lineBytes, wave.origin('fetch', lines[0], undefined));
    request.state = wave;
    const replyCycle = this.outbox.ask(request, delayCycles);
    if (replyCycle === LATER) wave.fetch = request;
    return replyCycle;
  }
}
