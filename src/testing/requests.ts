import { MemoryRequest, type AccessKind, type MemoryRequestType, type Origin } from '../protocol/memory/memory.ts';

/** The shape of a test's request, and the fields of its origin. */
export interface RequestOptions extends Partial<Origin> {
  /** The default is 64. */
  readonly lineBytes?: number;
  /** Per line, a bit for each 32nd that is touched. The default is all. */
  readonly masks?: readonly number[];
  /** Per line of an atomic, how many lanes reach it. */
  readonly laneCounts?: readonly number[];
}

/** A request for the line of each address. */
export type RequestMaker = (addresses: number | readonly number[], options?: RequestOptions) => MemoryRequest;

function maker(operation: MemoryRequestType, kind: AccessKind): RequestMaker {
  return (addresses, { lineBytes = 64, masks, laneCounts, ...given } = {}) => {
    const all = [addresses].flat();
    const origin: Origin = {
      kind,
      processId: 0,
      gpu: 0,
      computeUnit: 0,
      launch: undefined,
      wave: undefined,
      instruction: undefined,
      sequence: 0,
      virtualAddress: all[0] ?? 0,
      ...given,
    };
    const lines = all.map((address) => address - (address % lineBytes));
    return new MemoryRequest(operation, lines, lineBytes, origin, undefined, masks, laneCounts);
  };
}

/** A read of the line of each address. */
export const read: RequestMaker = maker('Read', 'load');
/** A write to the line of each address. */
export const write: RequestMaker = maker('Write', 'store');
/** An atomic on the line of each address. */
export const atomic: RequestMaker = maker('Atomic', 'atomic');

/** What `buffer_wbinvl1` or `buffer_wbl2` sends. */
export function cacheInstruction(operation: 'Invalidate' | 'WriteBack', options?: RequestOptions): MemoryRequest {
  return maker(operation, 'store')([], options);
}
