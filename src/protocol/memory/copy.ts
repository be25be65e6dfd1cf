import { defineProtocol, Message, type MessageFields, type Protocol } from '../../engine/message.ts';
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

/** Says that the last byte of a `Copy` has arrived. */
export class CopyDone extends Message {
  readonly type = 'CopyDone';

  constructor(readonly request: Copy) {
    super(request);
  }
}

/** The protocol of copies and page migrations between GPUs, and to and from the host. */
export const CopyProtocol: Protocol<Copy, CopyDone> = defineProtocol({
  name: 'copy',
  description: 'Copies and page migrations between GPUs, and to and from the host.',
});
