import {
  type AccessPart,
  lineMask,
  MemoryRequest,
  type MemoryRequestType,
  type Origin,
  WHOLE_LINE,
} from 'gcnsim/component';
import { layersOf } from './atomic-layers.ts';

const DWORD_BYTES = 4;
const HINT_BITS = 8;
const GOLDEN_RATIO_32 = 0x9e3779b1;

/** The lines that hold some bytes, from the start of one on. A literal costs a fraction of a list that grows. */
export function linesFrom(first: number, bytes: number, lineBytes: number): number[] {
  if (bytes <= lineBytes) return [first];
  if (bytes === 4 * lineBytes) return [first, first + lineBytes, first + 2 * lineBytes, first + 3 * lineBytes];
  const lines = [first, first + lineBytes];
  while (lines.length * lineBytes < bytes) lines.push(first + lines.length * lineBytes);
  return lines;
}

/** Merges the lanes of an instruction into a request for distinct cache lines, in the order of their first use. */
export class Coalescer {
  private static readonly shared: WeakMap<object, Coalescer> = new WeakMap();
  /** The first run waits here. Most accesses have no other, and their lines need no merging. */
  private runStart: number = Number.NaN;
  private runBytes: number = 0;
  private length: number = 0;
  private readonly lines: number[] = [];
  private readonly masks: number[] = [];
  /** Of an atomic, each dword of each lane. */
  private atomicDwords: number[] = [];
  /** Per line, its hash; and per hash, the last line that had it. Stale hints are harmless, so none is cleared. */
  private readonly hashes: number[] = [];
  private readonly hints: Uint16Array = new Uint16Array(1 << HINT_BITS);
  private readonly linesPerByte: number;

  /** `lineBytes` is a power of two. */
  constructor(private readonly lineBytes: number) {
    this.linesPerByte = 1 / lineBytes;
  }

  /** A coalescer holds nothing between requests, so compute units with the same parameters share one. */
  static for(parameters: { readonly lineSize: number }): Coalescer {
    const coalescer = Coalescer.shared.get(parameters) ?? new Coalescer(parameters.lineSize);
    Coalescer.shared.set(parameters, coalescer);
    return coalescer;
  }

  /**
   * Neighbouring lanes join into runs, so a linear access costs a step for each line. An atomic's lanes stay apart.
   * Returns whether each quad of lanes names one address or consecutive ones, which the address unit takes in one step.
   */
  addLanes({ addresses, lanes, count, bytesPerLane, stepBytes }: AccessPart, atomic: boolean): boolean {
    let start = addresses[0];
    if (!atomic && (stepBytes === bytesPerLane || stepBytes === 0)) {
      this.addRun(start, addresses[count - 1] + bytesPerLane);
      return true;
    }
    for (let index = 0; atomic && index < count; index++) {
      for (let byte = 0; byte < bytesPerLane; byte += DWORD_BYTES) this.atomicDwords.push(addresses[index] + byte);
    }
    let previous = start;
    let quadsCoalesce = true;
    for (let index = 1; index < count; index++) {
      const address = addresses[index];
      const step = address - previous;
      const continues = step === bytesPerLane || step === 0;
      if (!continues) {
        if (!atomic) this.addRun(start, previous + bytesPerLane);
        start = address;
        const lane = lanes[index];
        const previousLane = lanes[index - 1];
        if (lane >> 2 === previousLane >> 2) quadsCoalesce &&= step === (lane - previousLane) * bytesPerLane;
      }
      previous = address;
    }
    if (!atomic) this.addRun(start, previous + bytesPerLane);
    return quadsCoalesce;
  }

  /** Adds the bytes from `start` up to `end`. */
  addRun(start: number, end: number): void {
    if (this.runBytes === 0 && this.length === 0) {
      this.runStart = start;
      this.runBytes = (end - start) | 0;
      return;
    }
    this.mergeFirstRun();
    this.merge(start, end);
  }

  private mergeFirstRun(): void {
    if (this.runBytes === 0) return;
    this.merge(this.runStart, this.runStart + this.runBytes);
    this.runBytes = 0;
  }

  private merge(start: number, end: number): void {
    const { lineBytes, masks } = this;
    for (let line = Math.floor(start * this.linesPerByte) * lineBytes; line < end; line += lineBytes) {
      const index = this.indexOf(line);
      const from = start > line ? (start - line) | 0 : 0;
      masks[index] |= lineMask(from, end - line < lineBytes ? (end - line) | 0 : lineBytes, lineBytes);
    }
  }

  /** A request for all that was added since the last one. */
  takeRequest(type: MemoryRequestType, origin: Origin): MemoryRequest {
    if (this.atomicDwords.length > 0) return this.takeAtomic(origin);
    const { runStart, runBytes, lineBytes } = this;
    const offset = runStart & (lineBytes - 1);
    const isInOneLine = offset + runBytes <= lineBytes;
    const isWholeLines = (offset | (runBytes & (lineBytes - 1))) === 0;
    if (runBytes === 0 || !(isInOneLine || isWholeLines)) return this.takeMerged(type, origin);
    this.runBytes = 0;
    const mask = isWholeLines ? WHOLE_LINE : lineMask(offset, offset + runBytes, lineBytes);
    const lines = linesFrom(runStart - offset, runBytes, lineBytes);
    return new MemoryRequest(type, lines, lineBytes, origin, undefined, mask === WHOLE_LINE ? undefined : [mask]);
  }

  private takeMerged(type: MemoryRequestType, origin: Origin): MemoryRequest {
    this.mergeFirstRun();
    const { length } = this;
    let common = WHOLE_LINE;
    for (let index = 0; index < length; index++) common &= this.masks[index];
    const lines = this.lines.slice(0, length);
    const masks = common === WHOLE_LINE ? undefined : this.masks.slice(0, length);
    this.length = 0;
    return new MemoryRequest(type, lines, this.lineBytes, origin, undefined, masks);
  }

  private takeAtomic(origin: Origin): MemoryRequest {
    const { lines, lineBytes, masks, laneCounts } = layersOf(this.atomicDwords, this.lineBytes);
    this.atomicDwords = [];
    return new MemoryRequest('Atomic', lines, lineBytes, origin, undefined, masks, laneCounts);
  }

  /** Adds the line if it is new. */
  private indexOf(line: number): number {
    const { lines, hints } = this;
    const hash = Math.imul((line * this.linesPerByte) | 0, GOLDEN_RATIO_32) >>> (32 - HINT_BITS);
    let index = hints[hash];
    if (index < this.length && this.hashes[index] === hash) {
      while (index >= 0 && lines[index] !== line) index--;
      if (index >= 0) return index;
    }
    index = hints[hash] = this.length++;
    lines[index] = line;
    this.hashes[index] = hash;
    this.masks[index] = 0;
    return index;
  }
}
