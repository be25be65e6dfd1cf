import { Value, type ValueType, add, and, bitcast, constant, equal, i32, u32, u64 } from '../../isa/builder/index.ts';

/** The `detail` of an `input` value: what translated code reads, beyond the operators that opcodes are made of. */
export type Input =
  | { readonly source: 'local'; readonly index: number }
  | { readonly source: 'load'; readonly sizeBytes: number; readonly offset: number }
  | { readonly source: 'quad-load'; readonly offset: number }
  | { readonly source: 'broadcast-load'; readonly offset: number }
  | { readonly source: 'truncate' }
  | { readonly source: 'byte-maximum' }
  | { readonly source: 'gather'; readonly offset: number }
  | { readonly source: 'indexed-load' }
  | { readonly source: 'quad-constant'; readonly dwords: readonly number[] }
  | { readonly source: 'shuffle'; readonly lanes: readonly number[] }
  | { readonly source: 'broadcast' }
  | { readonly source: 'lane'; readonly lane: number }
  | { readonly source: 'lane-bits' };

function input(type: ValueType, operands: Value[], detail: Input, varying?: boolean): Value {
  return new Value('input', type, operands, detail, varying);
}

export const local = (type: ValueType, index: number, varying: boolean): Value =>
  input(type, [], { source: 'local', index }, varying);

export type LocalInput = Extract<Input, { source: 'local' }>;
export const isLocal = ({ operator, detail }: Value): boolean =>
  operator === 'input' && (detail as Input).source === 'local';

/** A place in the store: a u64 that is the same for all lanes, and a constant. */
export interface Place {
  readonly base: Value;
  readonly offset: number;
}

export const fixedPlace = (address: number): Place => ({ base: constant(u64, 0), offset: address });
export const placeAt = (base: Value, offset: number = 0): Place => ({ base, offset });
export const placeAfter = ({ base, offset }: Place, bytes: number): Place => ({ base, offset: offset + bytes });
export const addressOf = ({ base, offset }: Place): Value => add(base, offset);

/** Zero-extended to u32, or a u64 for 8 bytes. It reads memory when the statement that uses it runs. */
export const load = ({ base, offset }: Place, sizeBytes: number = 4): Value =>
  input(sizeBytes === 8 ? u64 : u32, [base], { source: 'load', sizeBytes, offset });

/** Four consecutive dwords, as the four lanes that SIMD code works on: a quad. */
export const loadQuad = ({ base, offset }: Place): Value => input(u32, [base], { source: 'quad-load', offset }, true);

/** One dword, in all four lanes. */
export const loadBroadcast = ({ base, offset }: Place): Value =>
  input(u32, [base], { source: 'broadcast-load', offset }, true);

/** A quad of f32 values, toward zero. It is much quicker than `convert`, but hosts differ on what no i32 can hold. */
export const truncateInRange = (quad: Value): Value => input(i32, [quad], { source: 'truncate' }, true);

/** Of two quads, byte by byte, as unsigned numbers. */
export const byteMaximum = (a: Value, b: Value): Value => input(u32, [a, b], { source: 'byte-maximum' }, true);

/** A quad of dwords from four separate addresses. */
export const gatherQuad = (addresses: Value[], offset: number): Value =>
  input(u32, addresses, { source: 'gather', offset }, true);

/** The same, from the u32 addresses in the lanes of a quad. */
export const loadIndexed = (addresses: Value): Value => input(u32, [addresses], { source: 'indexed-load' }, true);

export const quadConstant = (dwords: readonly number[]): Value =>
  input(u32, [], { source: 'quad-constant', dwords }, true);

/** Lanes 0 to 3 are those of `first`, and 4 to 7 those of `second`. */
export const shuffleQuads = (first: Value, second: Value, lanes: readonly number[]): Value =>
  input(u32, [first, second], { source: 'shuffle', lanes }, true);

/** Makes what is computed from `value` run as SIMD. */
export const broadcast = (value: Value): Value =>
  value.varying ? value : input(value.type, [value], { source: 'broadcast' }, true);

/** One dword of a quad. */
export const laneOf = (quad: Value, lane: number): Value => input(u32, [quad], { source: 'lane', lane }, false);

/** A quad's four bools as the low bits of one u32. */
export const packLaneBits = (condition: Value): Value =>
  input(u32, [broadcast(condition)], { source: 'lane-bits' }, false);

/** A quad's bools as dwords of all zeros or all ones. */
export const laneMask = (condition: Value): Value => new Value('bitcast', u32, [condition]);

const laneBits = quadConstant([1, 2, 4, 8]);

/** The low four bits of one u32 as a quad's bools. */
export const unpackLaneBits = (bits: Value): Value => equal(and(laneBits, bitcast(u32, bits)), laneBits);
