import { defineProtocol, Message, type MessageFields, type Protocol } from '../../engine/message.ts';
import type { KernelLaunch, Wavefront } from '../kernel/launch.ts';
import type { ProgramInstruction } from '../kernel/program-instruction.ts';
import { touchedBytes, type LineList } from './line-list.ts';

/**
 * What an access is for. `fetch` reads instructions, `private` is the private segment, `walk` reads page tables, and
 * `context` saves or restores a preempted wave.
 */
export type AccessKind =
  'load' | 'store' | 'atomic' | 'fetch' | 'private' | 'walk' | 'prefetch' | 'write-back' | 'copy' | 'context';

/** Why memory is accessed. Every request that an access causes shares its origin. Write the fields in this order. */
export interface Origin {
  readonly kind: AccessKind;
  readonly processId: number;
  readonly gpu: number;
  /** -1 where no compute unit is behind it, as in a write-back. */
  readonly computeUnit: number;
  readonly launch: KernelLaunch | undefined;
  readonly wave: Wavefront | undefined;
  /** Its `address` is the PC, and it has the `glc` and `slc` bits. */
  readonly instruction: ProgramInstruction | undefined;
  /** How many instructions the wave had issued before this one. */
  readonly sequence: number;
  /** Of the first active lane. */
  readonly virtualAddress: number;
}

/** For an access that no instruction is behind. */
export function systemOrigin(kind: AccessKind, processId: number, gpu: number): Origin {
  return {
    kind,
    processId,
    gpu,
    computeUnit: -1,
    launch: undefined,
    wave: undefined,
    instruction: undefined,
    sequence: 0,
    virtualAddress: 0,
  };
}

/** For an access that a component makes for another's sake. It takes on none of that one's coherence bits. */
export function derivedOrigin(kind: AccessKind, cause: Origin): Origin {
  const { processId, gpu, computeUnit, launch, wave, sequence, virtualAddress } = cause;
  return { kind, processId, gpu, computeUnit, launch, wave, instruction: undefined, sequence, virtualAddress };
}

/** `Invalidate` and `WriteBack` are cache instructions, such as `buffer_wbinvl1`. They list no lines. */
export type MemoryRequestType = 'Read' | 'Write' | 'Atomic' | 'Invalidate' | 'WriteBack';

/** An access to some lines. It carries no data, and gets one reply when all of them are done. */
export class MemoryRequest extends Message implements LineList {
  declare readonly operation: MemoryRequestType;
  declare readonly lines: readonly number[];
  declare readonly lineBytes: number;
  declare readonly masks: readonly number[] | undefined;
  declare readonly laneCounts: readonly number[] | undefined;
  declare readonly origin: Origin;
  /** The request on whose behalf this one was made. */
  declare readonly parent: MemoryRequest | undefined;
  /** The sender's own, to find its place again from `reply.request.state`. */
  declare state: unknown;
  /** The path of the cache that may keep these lines, if it wants a `Probe` when another writes to them. */
  declare holder: string | undefined;
  /** Fields of plugins. A request inherits its parent's, and traces show them. */
  declare attachments: MessageFields | undefined;

  constructor(
    operation: MemoryRequestType,
    lines: readonly number[],
    lineBytes: number,
    origin: Origin,
    cause?: Message,
    masks?: readonly number[],
    laneCounts?: readonly number[],
  ) {
    super(cause);
    const parent = cause instanceof MemoryRequest ? cause : undefined;
    this.operation = operation;
    this.lines = lines;
    this.lineBytes = lineBytes;
    this.masks = masks;
    this.laneCounts = laneCounts;
    this.origin = origin;
    this.parent = parent;
    this.state = undefined;
    this.holder = parent?.holder;
    this.attachments = parent?.attachments;
  }

  get type(): MemoryRequestType {
    return this.operation;
  }

  get totalBytes(): number {
    const { masks, lineBytes } = this;
    if (masks === undefined) return this.lines.length * lineBytes;
    let total = 0;
    for (let index = 0; index < masks.length; index++) total += touchedBytes(masks[index], lineBytes);
    return total;
  }

  /** The same access, for the next hop. A TLB gives the `lines` their physical addresses. */
  forward(lines: readonly number[] = this.lines): MemoryRequest {
    return new MemoryRequest(this.operation, lines, this.lineBytes, this.origin, this, this.masks, this.laneCounts);
  }

  override describe(): MessageFields {
    const { kind, processId, launch, wave, instruction } = this.origin;
    return {
      lines: this.lines,
      bytes: this.totalBytes,
      kind,
      process: processId,
      launch: launch?.id,
      wave: wave?.id,
      pc: instruction?.offset,
      ...this.attachments,
    };
  }
}

/** For `askInBrief`: a read of some bytes in one of the requester's lines, with no coherence bits. */
export class BriefRead {
  /** Of the first byte. */
  address: number = Number.NaN;
  /** How many bytes are read. */
  bytes: number = 0;
  /** As in the request's `origin`. */
  processId: number = 0;
  /** The same. */
  launch: KernelLaunch | undefined = undefined;

  /** `lineBytes` is that of the requester. */
  constructor(readonly lineBytes: number) {}
}

const REPLY_TYPES = {
  Read: 'ReadDone',
  Write: 'WriteDone',
  Atomic: 'AtomicDone',
  Invalidate: 'InvalidateDone',
  WriteBack: 'WriteBackDone',
} as const;

/** Says that all the lines of a `MemoryRequest` are done. */
export class MemoryReply extends Message {
  declare readonly request: MemoryRequest;

  constructor(request: MemoryRequest) {
    super(request);
    this.request = request;
  }

  get type(): `${MemoryRequestType}Done` {
    return REPLY_TYPES[this.request.operation];
  }

  override describe(): MessageFields {
    return { kind: this.request.origin.kind, launch: this.request.origin.launch?.id };
  }
}

/** The protocol of reads, writes and atomics, at every level of the memory system. */
export const MemoryProtocol: Protocol<MemoryRequest, MemoryReply> = defineProtocol({
  name: 'memory',
  description: 'Reads, writes and atomics on lines, at every level of the memory system.',
});
