import { InputError } from '../../base/errors.ts';
import type { Access, Scope } from './ordering.ts';

/** Memory is shadowed in lines this short, so that scattered accesses cost little more than dense ones. */
const LINE_DWORDS = 8;
const PAGE_DWORDS = 256;
const LINES_PER_PAGE = PAGE_DWORDS / LINE_DWORDS;
/** The most entries that a Map takes. */
const MOST_LINES = 2 ** 24;

/**
 * What the checker remembers of the dwords of some lines, by their slots. A mask has a bit for each of a dword's bytes.
 * Much memory is only read or only written, so the larger arrays are made when they are first used.
 */
export class ShadowPage {
  readonly writeMasks: Uint8Array = new Uint8Array(PAGE_DWORDS);
  readonly readMasks: Uint8Array = new Uint8Array(2 * PAGE_DWORDS);
  /** The bytes that have ever been written. */
  readonly initialised: Uint8Array = new Uint8Array(PAGE_DWORDS);
  private lastWrites: (Access | undefined)[] | undefined = undefined;
  private lastValues: Int32Array | undefined = undefined;
  private lastReads: (Access | undefined)[] | undefined = undefined;

  constructor(readonly scope: Scope) {}

  get writes(): (Access | undefined)[] {
    return (this.lastWrites ??= new Array<Access | undefined>(PAGE_DWORDS));
  }

  /** What the last write left. */
  get values(): Int32Array {
    return (this.lastValues ??= new Int32Array(PAGE_DWORDS));
  }

  /** Two for each dword: the last read, and the last by another wave than that. */
  get reads(): (Access | undefined)[] {
    return (this.lastReads ??= new Array<Access | undefined>(2 * PAGE_DWORDS));
  }

  static indexOf(slot: number): number {
    return slot % PAGE_DWORDS;
  }
}

/** Gives each dword of a memory space a slot when its line is first touched. Slots have no gaps between them. */
export class ShadowMemory {
  /** The first slot of each line. */
  private readonly lines: Map<number, number> = new Map();
  private readonly pages: ShadowPage[] = [];
  private lastLine: number = -1;
  private lastSlot: number = 0;

  /** `scope` says who can see this memory. */
  constructor(private readonly scope: Scope) {}

  slotOf(dword: number): number {
    const line = Math.floor(dword / LINE_DWORDS);
    if (line !== this.lastLine) {
      this.lastLine = line;
      this.lastSlot = this.lines.get(line) ?? this.addLine(line);
    }
    return this.lastSlot + (dword % LINE_DWORDS);
  }

  pageOf(slot: number): ShadowPage {
    return this.pages[Math.floor(slot / PAGE_DWORDS)];
  }

  private addLine(line: number): number {
    const count = this.lines.size;
    if (count === MOST_LINES) {
      throw new InputError(
        `--check follows at most ${(4 * LINE_DWORDS * MOST_LINES) / 2 ** 20} MiB of one buffer, and the kernels touch more. Check a smaller problem.`,
      );
    }
    if (count % LINES_PER_PAGE === 0) this.pages.push(new ShadowPage(this.scope));
    this.lines.set(line, count * LINE_DWORDS);
    return count * LINE_DWORDS;
  }
}

/** The bytes of a dword that lie from `start` up to `end`. */
export function byteMask(dword: number, start: number, end: number): number {
  const first = 4 * dword;
  return (0xf << Math.max(start - first, 0)) & (0xf >> Math.max(first + 4 - end, 0));
}
