import { defineComponent, Queue, TagArray } from 'gcnsim/component';
import type { Clock, ComponentHooks, MaintenanceRequest, MemoryReply, MemoryRequest } from 'gcnsim/component';
import { settleRatios } from './access-counts.ts';
import { declaration, waysOf, type CacheContext } from './declaration.ts';
import { Layout } from './layout.ts';
import { Lookup, type Access } from './lookup.ts';
import { LowerLevel } from './lower-level.ts';
import { ReadPath } from './read-path.ts';
import { Replies, Transaction } from './transaction.ts';
import type { Workspace } from './workspace.ts';
import { WritePath } from './write-path.ts';

/** Takes requests in order. One that runs out of MSHRs or write buffers holds up those behind it. */
class Cache implements ComponentHooks {
  private stalled: Access | undefined = undefined;
  private readonly clock: Clock;
  private readonly replies: Replies;
  private readonly lookup: Lookup;
  private readonly workspace: Workspace;
  private readonly readPath: ReadPath;
  private readonly writePath: WritePath;
  private readonly lower: LowerLevel;
  private readonly tags: TagArray;
  /** The first has started, and is the one that stalled. */
  private readonly held: Queue<MemoryRequest> = new Queue();
  private stalledSinceCycle: number = 0;

  constructor(private readonly context: CacheContext) {
    const { upper, lower, maintenance } = context.ports;
    const layout = new Layout(context);
    this.clock = context.clock;
    this.workspace = context.services.workspace;
    this.lower = new LowerLevel(context);
    this.replies = new Replies(context);
    this.writePath = new WritePath(context, layout, this.lower);
    this.tags = new TagArray({
      sets: layout.sets,
      ways: waysOf(context.parameters),
      lineBytes: context.parameters.lineSize,
      replacement: context.policies.replacement,
      storage: context.policies.storage,
      writeBack: (address, processId, mask): void => this.writePath.writeBack(address, processId, mask),
      statistics: context.statistics,
      events: context.events,
    });
    this.readPath = new ReadPath(context, layout, this.tags, this.lower);
    this.lookup = new Lookup(layout, this.tags, this.readPath, this.writePath, this.replies, context);
    upper.messages.subscribe((request) => this.receive(request));
    lower.messages.subscribe((reply) => this.receiveReply(reply));
    maintenance.messages.subscribe((fence) => this.receiveFence(fence));
  }

  *waitingFor(): Iterable<string> {
    const { capacity, free } = this.readPath.table;
    if (free < capacity) yield `the next level, with ${capacity - free} of ${capacity} MSHRs in use`;
    if (this.held.length > 0) yield `${this.held.length} requests wait for MSHRs or write buffers`;
  }

  settleStatistics(): void {
    settleRatios(this.context.statistics);
  }

  private receive(request: MemoryRequest): void {
    if (this.stalled === undefined && this.start(request, this.clock.cycle)) return;
    this.context.ports.upper.hold(request);
    this.held.push(request);
  }

  /** Returns false if the request stalled. */
  private start(request: MemoryRequest, cycle: number): boolean {
    const { operation } = request;
    if (operation !== 'Invalidate' && operation !== 'WriteBack') {
      const access = this.lookup.start(request, cycle);
      return access === undefined || this.proceed(access, cycle);
    }
    const transaction = new Transaction(request, cycle, this.replies);
    this.maintain(request, transaction, cycle);
    if (operation === 'WriteBack' && this.context.parameters.forwardsWriteBack) this.forward(request, transaction);
    transaction.settle(cycle);
    return true;
  }

  private proceed(access: Access, cycle: number): boolean {
    if (!this.lookup.proceed(access, cycle)) {
      this.stalled = access;
      this.stalledSinceCycle = cycle;
      return false;
    }
    access.transaction.settle(cycle);
    return true;
  }

  private receiveReply({ request }: MemoryReply): void {
    const { workspace } = this;
    const { cycle } = this.clock;
    if (request.operation === 'Read') {
      workspace.cause = request;
      this.readPath.fill(request, cycle);
      if (workspace.dirty.length > 0) this.writePath.sendWriteBacks();
    } else {
      this.writePath.acknowledge(request);
      (request.state as Transaction | undefined)?.settle(cycle);
    }
    if (this.stalled !== undefined) this.resume(this.stalled, cycle);
  }

  private resume(stalled: Access, cycle: number): void {
    const { held, context } = this;
    context.statistics.stallCycles.add(cycle - this.stalledSinceCycle);
    this.stalled = undefined;
    if (!this.proceed(stalled, cycle)) return;
    do context.ports.upper.release(held.shift()!);
    while (held.length > 0 && this.start(held.first!, cycle));
  }

  private receiveFence(fence: MaintenanceRequest): void {
    const { parameters, clock } = this.context;
    const transaction = new Transaction(fence, clock.cycle, this.replies);
    const actsAt = fence.type === 'Invalidate' ? parameters.invalidateAt : parameters.writeBackAt;
    if (actsAt === 'agent' || actsAt === fence.scope) this.maintain(fence, transaction, clock.cycle);
    transaction.settle(clock.cycle);
  }

  /** Dirty lines are written back before an invalidation too, as `buffer_wbinvl1` does. */
  private maintain(request: MemoryRequest | MaintenanceRequest, transaction: Transaction, cycle: number): void {
    const { workspace } = this;
    transaction.notBefore(cycle + this.context.parameters.latencyCycles);
    workspace.cause = request;
    workspace.fence = transaction;
    this.tags.writeBackAll();
    this.writePath.sendWriteBacks();
    workspace.fence = undefined;
    if (request.type !== 'Invalidate') return;
    this.tags.invalidateAll();
    this.readPath.table.invalidate();
  }

  private forward(request: MemoryRequest, transaction: Transaction): void {
    const forwarded = request.forward();
    forwarded.state = transaction;
    transaction.outstanding++;
    this.lower.send(forwarded, this.context.parameters.latencyCycles);
  }
}

export const cache = defineComponent({ ...declaration, create: (context) => new Cache(context) });
