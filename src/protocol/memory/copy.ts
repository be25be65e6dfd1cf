import { defineProtocol, Message, type MessageFields } from '../../engine/message.ts';
import type { MemoryLocation } from '../kernel/device-work.ts';

/** Moves bytes over the links. It goes to the `rdma` of its source or of its destination. */
export class Copy extends Message {
  readonly type = 'Copy';

  constructor(
    readonly source: MemoryLocation,
    readonly destination: MemoryLocation,
    readonly sizeBytes: number,
    cause?: Message,
  ) {
    super(cause);
  }

  override describe(): MessageFields {
    return { source: this.source, destination: this.destination, bytes: this.sizeBytes };
  }
}

export class CopyDone extends Message {
  readonly type = 'CopyDone';

  constructor(readonly request: Copy) {
    super(request);
  }
}

export const CopyProtocol = defineProtocol<Copy, CopyDone>({
  name: 'copy',
  description: 'Copies and page migrations between GPUs, and to and from the host.',
});
