import { Outbox } from 'gcnsim/component';
import type {
  Clock,
  Connection,
  LineList,
  MemoryReply,
  MemoryRequest,
  MemoryRequestType,
  Message,
  Origin,
} from 'gcnsim/component';
import { anyPairsIn, pairsIn, piecesOf } from './access-counts.ts';
import type { Burst } from './burst.ts';
import type { CacheContext } from './declaration.ts';

/** The share of MSHRs or write buffers that a new burst may wait for. */
const MOST_AWAITED_SHARE = 1 / 4;

/** The way to the next level. */
export class LowerLevel extends Outbox<MemoryRequest, MemoryReply> {
  readonly burstLines: number;
  private readonly lineBytes: number;
  private readonly cacheClock: Clock;
  private readonly next: Connection<MemoryRequest>;
  private readonly statistics: CacheContext['statistics'];
  private readonly countsPairs: boolean;
  private lastWrittenBack: readonly number[] = [];
  private readonly holder: string | undefined;

  constructor({ ports, parameters, clock, location, statistics }: CacheContext, wantsProbes: boolean) {
    super(ports.lower);
    this.burstLines = parameters.burstLines;
    this.lineBytes = parameters.lineSize;
    this.cacheClock = clock;
    this.statistics = statistics;
    this.countsPairs = parameters.countsPairs;
    this.holder = wantsProbes ? location.path : undefined;
    this.next = ports.lower.connection;
  }

  /** A new burst waits for several of the `entries`, or a saturated cache would soon send every line on its own. */
  hasRoom(burst: Burst, freeEntries: number, entries: number, linesLeft: number): boolean {
    if (freeEntries >= linesLeft) return true;
    return freeEntries >= (burst.length > 0 ? 1 : Math.min(this.burstLines, entries * MOST_AWAITED_SHARE));
  }

  sendBurst(
    burst: Burst,
    operation: MemoryRequestType,
    origin: Origin,
    cause: Message,
    state: unknown,
    source?: LineList,
  ): void {
    const delayCycles = burst.readyCycle - this.cacheClock.cycle;
    const request = burst.take(operation, this.lineBytes, origin, cause, source);
    if (operation === 'Read') this.statistics.sentReads.add(request.lines.length);
    else if (operation === 'Write') this.statistics.sentWritePieces.add(piecesOf(request));
    if (this.countsPairs) this.countPairs(request);
    request.state = state;
    request.holder = this.holder;
    this.send(request, delayCycles, this.next);
  }

  private countPairs(request: MemoryRequest): void {
    if (request.operation === 'Read') this.statistics.pairedMisses.add(pairsIn(request));
    if (request.origin.kind !== 'write-back') return;
    this.statistics.pairedWriteBacks.add(anyPairsIn(request, this.lastWrittenBack));
    this.lastWrittenBack = request.lines;
  }
}
