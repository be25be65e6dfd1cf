import {
  MemoryRequest,
  WHOLE_LINE,
  type LineList,
  type MemoryRequestType,
  type Message,
  type Origin,
} from 'gcnsim/component';

/** Gathers lines into one request to the next level, which leaves when the last of them has been looked up. */
export class Burst {
  length: number = 0;
  readyCycle: number = 0;
  private readonly lines: number[] = [];
  private readonly masks: number[] = [];
  private readonly laneCounts: number[] = [];
  private partial: boolean = false;

  add(address: number, readyCycle: number): void {
    this.lines[this.length++] = address;
    if (readyCycle > this.readyCycle) this.readyCycle = readyCycle;
  }

  addWrite(address: number, readyCycle: number, mask: number, laneCount: number): void {
    this.masks[this.length] = mask;
    this.laneCounts[this.length] = laneCount;
    if (mask !== WHOLE_LINE) this.partial = true;
    this.add(address, readyCycle);
  }

  /** If the lines were picked in order from a `source`, and it has no others, the request shares its list. */
  take(
    operation: MemoryRequestType,
    lineBytes: number,
    origin: Origin,
    cause: Message,
    source?: LineList,
  ): MemoryRequest {
    const { length } = this;
    const lines = source !== undefined && source.lines.length === length ? source.lines : this.lines.slice(0, length);
    const masks = this.partial ? this.masks.slice(0, length) : undefined;
    const laneCounts = operation === 'Atomic' ? this.laneCounts.slice(0, length) : undefined;
    this.length = this.readyCycle = 0;
    this.partial = false;
    return new MemoryRequest(operation, lines, lineBytes, origin, cause, masks, laneCounts);
  }
}
