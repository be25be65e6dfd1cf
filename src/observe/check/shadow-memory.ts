import type { Access, Scope } from './ordering.ts';

const PAGE_DWORDS = 256;

/** What the checker remembers of each dword in a page. A mask has a bit for each of the dword's bytes. */
export class ShadowPage {
  readonly writes: (Access | undefined)[] = new Array<Access | undefined>(PAGE_DWORDS);
  readonly writeMasks: Uint8Array = new Uint8Array(PAGE_DWORDS);
  /** What the last write left. */
  readonly values: Int32Array = new Int32Array(PAGE_DWORDS);
  /** Two for each dword: the last read, and the last by another wave than that. */
  readonly reads: (Access | undefined)[] = new Array<Access | undefined>(2 * PAGE_DWORDS);
  readonly readMasks: Uint8Array = new Uint8Array(2 * PAGE_DWORDS);
  /** The bytes that have ever been written. */
  readonly initialised: Uint8Array = new Uint8Array(PAGE_DWORDS);

  constructor(readonly scope: Scope) {}

  static indexOf(dword: number): number {
    return dword % PAGE_DWORDS;
  }
}

/** Sparse, by the index of a dword in its memory space. */
export class ShadowMemory {
  private readonly pages: Map<number, ShadowPage> = new Map();
  private lastNumber: number = -1;
  private last: ShadowPage | undefined;

  /** `scope` says who can see this memory. */
  constructor(private readonly scope: Scope) {}

  pageOf(dword: number): ShadowPage {
    const number = Math.floor(dword / PAGE_DWORDS);
    if (number === this.lastNumber) return this.last!;
    let page = this.pages.get(number);
    if (!page) this.pages.set(number, (page = new ShadowPage(this.scope)));
    this.lastNumber = number;
    return (this.last = page);
  }
}

/** The bytes of a dword that lie from `start` up to `end`. */
export function byteMask(dword: number, start: number, end: number): number {
  const first = 4 * dword;
  return (0xf << Math.max(start - first, 0)) & (0xf >> Math.max(first + 4 - end, 0));
}
