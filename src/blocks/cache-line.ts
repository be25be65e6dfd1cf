import type { LineAccess } from '../protocol/memory/cache.ts';
import { WHOLE_LINE } from '../protocol/memory/line-list.ts';
import { systemOrigin, type MemoryRequest, type MemoryRequestType, type Origin } from '../protocol/memory/memory.ts';

/** What a search of a `TagArray` or a `MissTable` gives for a line that is not there. */
export const NOT_FOUND = -1;

/** A 50-bit address in lines of at least 32 bytes leaves 13 bits above the low 32. The process goes above those. */
const PROCESS_SHIFT = 13;
/** The high half of a tag leaves its top three bits to the tag array. Processes that are this far apart share tags. */
const PROCESSES = 0xffff;
const TWO_TO_32 = 2 ** 32;

export function addressOfTag(low: number, high: number, lineBytes: number): number {
  return ((high & ((1 << PROCESS_SHIFT) - 1)) * TWO_TO_32 + (low >>> 0)) * lineBytes;
}

/** Neighbouring lines get neighbouring hashes, and Fibonacci hashing of the rest spreads strides. */
export function hashOfTag(low: number): number {
  return (low + (Math.imul(low >> 4, 0x9e3779b1 | 0) >>> 11)) | 0;
}

export function processOfTag(high: number): number {
  return ((high >> PROCESS_SHIFT) & PROCESSES) - 1;
}

/**
 * The line that a cache is working on. Keep one and move it from line to line: call `begin` for each request, and then
 * `moveTo` and assign `set` for each of its lines. Its tag is two 32-bit integers, which V8 passes around without boxing.
 */
export class CacheLine implements LineAccess {
  address: number = Number.NaN;
  operation: MemoryRequestType = 'Read';
  mask: number = WHOLE_LINE;
  origin: Origin = systemOrigin('load', 0, 0);
  request: MemoryRequest | undefined = undefined;
  /** The low half of the tag: the low 32 bits of the line's number. */
  low: number = 0;
  /** The rest of the tag, with the process. It is never 0, which marks an empty way. */
  high: number = 0;
  /** The set that holds the line. The cache chooses it. */
  set: number = 0;
  private linesPerByte: number = Number.NaN;
  private processBits: number = 0;

  /** Sets what the lines of one request have in common. */
  begin(operation: MemoryRequestType, origin: Origin, lineBytes: number, request?: MemoryRequest): void {
    this.request = request;
    this.operation = operation;
    this.origin = origin;
    this.mask = WHOLE_LINE;
    this.linesPerByte = 1 / lineBytes;
    this.processBits = ((origin.processId % PROCESSES) + 1) << PROCESS_SHIFT;
  }

  /** Goes to the line that starts at `address`. */
  moveTo(address: number): void {
    const number = address * this.linesPerByte;
    this.address = address;
    this.low = number | 0;
    this.high = (number * (1 / TWO_TO_32)) | this.processBits;
  }

  /** A copy for an event, whose observers may keep it. */
  snapshot(): LineAccess {
    const { address, operation, mask, origin, request } = this;
    return { address, operation, mask, origin, request };
  }
}
