import { defineProtocol, Message, type MessageFields, type Protocol } from '../../engine/message.ts';
import { WAVEFRONT_LANES } from '../../isa/target.ts';
import type { Origin } from './memory.ts';

/** `LdsPermute` moves data between lanes through the LDS's crossbar, and touches no bank. */
export type LdsRequestType = 'LdsRead' | 'LdsWrite' | 'LdsAtomic' | 'LdsPermute';

const NO_ROWS: readonly (readonly number[])[] = [];
const IDLE_ROW: readonly number[] = Array.from({ length: WAVEFRONT_LANES }, () => -1);
/** Rows would be most of what a kernel that uses the LDS leaves to the garbage collector. */
const spareRows: number[][] = [];
const MOST_SPARE_ROWS = 4096;

/** The LDS accesses of one instruction. */
export class LdsRequest extends Message {
  /** The sender's own, to find its place again from `reply.request.state`. */
  state: unknown = undefined;
  /** The SIMD whose bus carries it. Undefined for data that comes another way, as in a load straight to LDS. */
  simd: number | undefined = undefined;
  /** An LDS that answers at once may set this to the cycle in which its queue has room. The wave waits until then. */
  entryCycle: number = 0;

  constructor(
    readonly type: LdsRequestType,
    /** Each row has a byte address for every lane, or -1 where it is inactive. `ds_read2` has two rows. */
    public rows: readonly (readonly number[])[],
    readonly bytesPerLane: number,
    readonly origin: Origin,
    /** The rows came from `newRow`, and nobody else has them. */
    private readonly ownsRows: boolean = false,
  ) {
    super();
  }

  /** A row for a sender to fill. It may hold an earlier request's addresses. */
  static newRow(): number[] {
    return spareRows.pop() ?? IDLE_ROW.slice();
  }

  /** The last reader of the rows may call it. A request that owns them then gives them up, to be used again. */
  recycleRows(): void {
    if (!this.ownsRows) return;
    const { rows } = this;
    this.rows = NO_ROWS;
    if (spareRows.length >= MOST_SPARE_ROWS) return;
    for (let index = 0; index < rows.length; index++) spareRows.push(rows[index] as number[]);
  }

  override describe(): MessageFields {
    const { kind, launch, wave, instruction } = this.origin;
    const { rows, bytesPerLane } = this;
    return { rows: rows.length, bytesPerLane, kind, launch: launch?.id, wave: wave?.id, pc: instruction?.offset };
  }
}

/** Says that an `LdsRequest` is done, and how many passes over the banks it took. */
export class LdsReply extends Message {
  constructor(
    readonly request: LdsRequest,
    readonly passes: number,
  ) {
    super(request);
  }

  get type(): `${LdsRequestType}Done` {
    return `${this.request.type}Done`;
  }

  override describe(): MessageFields {
    const { kind, launch } = this.request.origin;
    return { passes: this.passes, kind, launch: launch?.id };
  }
}

/** The protocol between a compute unit and its local data share. */
export const LdsProtocol: Protocol<LdsRequest, LdsReply> = defineProtocol({
  name: 'lds',
  description: "A compute unit's accesses to its local data share.",
});
