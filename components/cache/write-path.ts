import { systemOrigin } from 'gcnsim/component';
import type { CacheLine, LineList, MemoryRequest, MemoryRequestType, Origin } from 'gcnsim/component';
import type { Burst } from './burst.ts';
import type { CacheContext } from './declaration.ts';
import type { Layout } from './layout.ts';
import type { LowerLevel } from './lower-level.ts';
import type { Transaction } from './transaction.ts';
import type { Workspace } from './workspace.ts';

/** Everything that leaves with data: writes and atomics that pass through, and dirty lines. */
export class WritePath {
  /** Below zero after evictions or a fence, which cannot wait. Further writes then wait the longer. */
  private freeBuffers: number;
  private readonly buffers: number;
  private readonly passing: Burst;
  private readonly workspace: Workspace;
  private dirtyOrigin: Origin;

  constructor(
    private readonly context: CacheContext,
    private readonly layout: Layout,
    private readonly lower: LowerLevel,
  ) {
    this.freeBuffers = this.buffers = context.parameters.writeBuffers;
    this.workspace = context.services.workspace;
    this.passing = this.workspace.passing;
    this.dirtyOrigin = systemOrigin('write-back', 0, context.location.gpu ?? 0);
  }

  hasRoom(linesLeft: number): boolean {
    return this.lower.hasRoom(this.passing, this.freeBuffers, this.buffers, linesLeft);
  }

  /** Returns whether the burst is full, and must be sent. */
  pass(line: CacheLine, laneCount: number, readyCycle: number): boolean {
    this.freeBuffers--;
    this.passing.addWrite(line.address, readyCycle, line.mask, laneCount);
    return this.passing.length === this.lower.burstLines;
  }

  sendPassing(operation: MemoryRequestType, request: MemoryRequest, source: LineList, waiting: Transaction): void {
    if (this.passing.length === 0) return;
    waiting.outstanding++;
    this.lower.sendBurst(this.passing, operation, request.origin, request, waiting, source);
  }

  /** Adds a dirty line to a burst, which has the workspace's cause. */
  writeBack(address: number, processId: number, mask: number): void {
    const { context } = this;
    const { dirty } = this.workspace;
    if (processId !== this.dirtyOrigin.processId) {
      this.sendWriteBacks();
      this.dirtyOrigin = systemOrigin('write-back', processId, this.dirtyOrigin.gpu);
    }
    context.statistics.writeBacks.add();
    this.freeBuffers--;
    const readyCycle = this.layout.lookUpWriteBack((address / context.parameters.lineSize) | 0, context.clock.cycle);
    dirty.addWrite(address, readyCycle, mask, 1);
    if (dirty.length === this.lower.burstLines) this.sendWriteBacks();
  }

  sendWriteBacks(): void {
    const { dirty, cause, fence, line } = this.workspace;
    if (dirty.length === 0) return;
    if (fence !== undefined) fence.outstanding++;
    this.lower.sendBurst(dirty, 'Write', this.dirtyOrigin, cause ?? line.request!, fence);
  }

  acknowledge({ lines }: MemoryRequest): void {
    this.freeBuffers += lines.length;
  }
}
