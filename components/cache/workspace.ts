import { CacheLine, defineService } from 'gcnsim/component';
import type { MemoryRequest, MemoryRequestType, Message, Origin } from 'gcnsim/component';
import { Burst } from './burst.ts';
import type { Transaction } from './transaction.ts';

/** V8 logs each pointer from an old object to a new one, such as a request. So the line is renewed before it is old. */
const USES_OF_A_LINE = 256;

/**
 * What a cache needs only while it handles one message. A run is bound by the host's cache misses, so all caches share
 * one, which stays warm. For the same reason, the parts of a cache copy what they need out of its context.
 */
export class Workspace {
  line: CacheLine = new CacheLine();
  readonly missed: Burst = new Burst();
  /** Writes and atomics that go on to the next level. */
  readonly passing: Burst = new Burst();
  readonly dirty: Burst = new Burst();
  /** A message other than the line's request that leads to write-backs, and the fence that waits for them, if it is one. */
  cause: Message | undefined = undefined;
  fence: Transaction | undefined = undefined;
  private uses: number = 0;

  /** The line, ready for those of one request. */
  begin(operation: MemoryRequestType, origin: Origin, lineBytes: number, request?: MemoryRequest): CacheLine {
    if ((this.uses = (this.uses + 1) & (USES_OF_A_LINE - 1)) === 0) this.line = new CacheLine();
    this.line.begin(operation, origin, lineBytes, request);
    return this.line;
  }
}

export const WorkspaceService = defineService<Workspace>({
  name: 'cache-workspace',
  description: 'Scratch space that all caches share.',
  isolated: true,
  create: () => new Workspace(),
});
