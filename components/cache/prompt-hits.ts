import { LATER, MemoryReply, NOT_FOUND, WHOLE_LINE } from 'gcnsim/component';
import type {
  BriefRead,
  CacheLine,
  Clock,
  Emitter,
  Histogram,
  KernelCounter,
  LineAccess,
  MemoryRequest,
  Pipeline,
  PromptAnswers,
  TagArray,
} from 'gcnsim/component';
import type { CacheContext } from './declaration.ts';
import type { Layout } from './layout.ts';
import { NewestLines } from './newest-lines.ts';
import type { ReadPath } from './read-path.ts';
import type { Workspace } from './workspace.ts';

/** The bits of a mask for the first half of a line. */
const FIRST_HALF = 0xffff;

/** Answers at once a plain read of one line that is present, as nearly every fetch and scalar load is. */
export class PromptHits implements PromptAnswers<MemoryRequest, MemoryReply, BriefRead> {
  /** While the cache is stalled, later requests wait their turn. */
  isOpen: boolean = true;
  readonly newest: NewestLines;
  private readonly hits: KernelCounter;
  private readonly hitEvent: Emitter<LineAccess>;
  private readonly lineBytes: number;
  private readonly latencyCycles: number;
  private readonly clock: Clock;
  private readonly reads: KernelCounter;
  private readonly readCycles: Histogram;
  private readonly workspace: Workspace;
  private readonly prefetches: Pipeline<MemoryRequest>;

  /** A cache `ignoresRepeats` if none of its policies acts on a second hit in a row on a line. */
  constructor(
    context: CacheContext,
    private readonly layout: Layout,
    private readonly tags: TagArray,
    private readonly readPath: ReadPath,
    private readonly ignoresRepeats: boolean,
  ) {
    const { clock, parameters, statistics } = context;
    this.newest = new NewestLines(layout.sets);
    this.hits = statistics.hits;
    this.hitEvent = context.events.hit;
    this.lineBytes = parameters.lineSize;
    this.latencyCycles = parameters.latencyCycles;
    this.clock = clock;
    this.reads = statistics.reads;
    this.readCycles = statistics.readCycles;
    this.workspace = context.services.workspace;
    this.prefetches = context.pipeline((request) => readPath.sendPrefetches(request, clock.cycle));
  }

  answer(request: MemoryRequest, cycle: number): number {
    const { layout, readPath, lineBytes } = this;
    const { lines, masks, origin } = request;
    if (request.operation !== 'Read' || lines.length !== 1 || !this.isOpen) return LATER;
    const { instruction } = origin;
    if (instruction !== undefined && (instruction.glc || instruction.slc || instruction.scc)) return LATER;
    // The requester's line may be two of this cache's.
    const isDouble = request.lineBytes === 2 * lineBytes;
    if (request.lineBytes > lineBytes && !isDouble) return LATER;
    const mask = masks === undefined ? WHOLE_LINE : masks[0];
    const start = Math.floor(lines[0] / lineBytes) * lineBytes;
    const first = isDouble && (mask & FIRST_HALF) === 0 ? start + lineBytes : start;
    const last = isDouble && (mask & ~FIRST_HALF) !== 0 ? start + lineBytes : start;
    const line = this.workspace.begin('Read', origin, lineBytes, request);
    if (last !== first && this.slotOf(line, last) === NOT_FOUND) return LATER;

    let replyCycle = cycle + Math.max(1, this.latencyCycles);
    for (let address = first; address <= last; address += lineBytes) {
      const slot = this.slotOf(line, address);
      if (slot === NOT_FOUND) return LATER;
      this.reads.addFor(origin.launch);
      readPath.hit(slot, line);
      if (this.ignoresRepeats) this.newest.note(address, line.set, origin.processId);
      // Requesters that share the cache ask out of order. Its bank is booked from now, so none waits for a later one.
      replyCycle = Math.max(replyCycle, layout.lookUp(line.low, this.clock.cycle));
    }
    if (readPath.wantsPrefetches) this.prefetches.at(cycle, request);
    this.readCycles.record(replyCycle - cycle);
    return replyCycle;
  }

  answerBrief(brief: BriefRead, cycle: number): number {
    const { layout, newest, lineBytes } = this;
    const { address, processId, launch } = brief;
    const offset = address & (lineBytes - 1);
    const first = address - offset;
    const low = (first / lineBytes) | 0;
    const next = (low + 1) | 0;
    const count = offset + brief.bytes > lineBytes ? 2 : 1;
    if (!newest.has(first, layout.setOf(low), processId)) return LATER;
    if (count === 2 && !newest.has(first + lineBytes, layout.setOf(next), processId)) return LATER;
    if (brief.lineBytes > 2 * lineBytes || this.hitEvent.observed) return LATER;

    const now = this.clock.cycle;
    let replyCycle = Math.max(cycle + Math.max(1, this.latencyCycles), layout.lookUp(low, now));
    if (count === 2) replyCycle = Math.max(replyCycle, layout.lookUp(next, now));
    this.reads.addFor(launch, count);
    this.hits.addFor(launch, count);
    this.readCycles.record(replyCycle - cycle);
    return replyCycle;
  }

  replyTo(request: MemoryRequest): MemoryReply {
    return new MemoryReply(request);
  }

  /** Moves to a line, and finds it if all of it is there. */
  private slotOf(line: CacheLine, address: number): number {
    const { tags } = this;
    line.moveTo(address);
    line.set = this.layout.setOf(line.low);
    const slot = tags.find(line);
    return slot !== NOT_FOUND && tags.covers(slot, line) ? slot : NOT_FOUND;
  }
}
