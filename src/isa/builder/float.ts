import { abs } from './arithmetic.ts';
import {
  and,
  bitcast,
  equal,
  field,
  high,
  join,
  less,
  low,
  not,
  notEqual,
  or,
  select,
  shiftLeft,
  shiftRight,
} from './bits.ts';
import { Value, type ValueType, bitsType, constant, f32 } from './value.ts';

/**
 * Marks a value whose plain form, the node's operand, is right except in a rare case. Translated code computes plain
 * forms under one accumulated check, and computes `exact` instead when that trips.
 */
export interface Guard {
  /** A bool, or what to look for in the plain form. */
  readonly trips: Value | 'denormal' | 'nan';
  /** What the exact form is made of, besides the plain one. */
  readonly others: readonly Value[];
  readonly exact: () => Value;
}

function guard(plain: Value, trips: Guard['trips'], others: readonly Value[], buildExact: () => Value): Value {
  let exact: Value | undefined;
  const detail: Guard = { trips, others, exact: () => (exact ??= buildExact()) };
  return new Value('guard', plain.type, [plain], detail, plain.varying || others.some((other) => other.varying));
}

/** `select(condition, rare, common)`, but `rare` costs nothing until some lane needs it. */
export function rarely(condition: Value, rare: Value, common: Value): Value {
  return guard(common, condition, [condition, rare], () => select(condition, rare, common));
}

interface FloatBits {
  readonly sign: bigint;
  readonly exponent: bigint;
  readonly quiet: bigint;
  readonly smallestNormal: number;
}

const singleBits: FloatBits = { sign: 1n << 31n, exponent: 0xffn << 23n, quiet: 1n << 22n, smallestNormal: 2 ** -126 };
const doubleBits: FloatBits = {
  sign: 1n << 63n,
  exponent: 0x7ffn << 52n,
  quiet: 1n << 51n,
  smallestNormal: 2.2250738585072014e-308,
};

export const floatBits = (type: ValueType): FloatBits => (type === f32 ? singleBits : doubleBits);
export const bitsOf = (value: Value): Value => bitcast(bitsType(value.type), value);
export const fromBits = (type: ValueType, bits: number | bigint): Value =>
  bitcast(type, constant(bitsType(type), bits));

/** Whether a float is a NaN. */
export const isNaN = (value: Value): Value => notEqual(value, value);
export const isInfinite = (value: Value): Value => equal(abs(value), Infinity);
export const isNegative = (value: Value): Value => notEqual(and(bitsOf(value), floatBits(value.type).sign), 0);
export const isSignalingNaN = (value: Value): Value =>
  and(isNaN(value), equal(and(bitsOf(value), floatBits(value.type).quiet), 0));
export const isDenormal = (value: Value): Value =>
  and(less(abs(value), floatBits(value.type).smallestNormal), not(equal(value, 0)));

export const quiet = (nan: Value): Value => bitcast(nan.type, or(bitsOf(nan), floatBits(nan.type).quiet));

/** What an invalid operation gives: 0xffc00000 in f32. */
export function defaultNaN(type: ValueType): Value {
  const bits = floatBits(type);
  return fromBits(type, bits.sign | bits.exponent | bits.quiet);
}

export function copySign(magnitude: Value, sign: Value): Value {
  return bitcast(magnitude.type, or(bitsOf(abs(magnitude)), and(bitsOf(sign), floatBits(sign.type).sign)));
}

/** A denormal becomes a zero of its sign. */
export function flushDenormal(value: Value): Value {
  if (isFlushed(value)) return value;
  const { sign, exponent } = floatBits(value.type);
  const bits = bitsOf(value);
  return guard(value, 'denormal', [], () =>
    bitcast(value.type, select(equal(and(bits, exponent), 0), and(bits, sign), bits)),
  );
}

function isFlushed({ operator, operands, detail }: Value): boolean {
  if (operator === 'neg' || operator === 'abs') return isFlushed(operands[0]);
  if (operator !== 'guard') return false;
  const { trips } = detail as Guard;
  return trips === 'denormal' || (trips === 'nan' && isFlushed(operands[0]));
}

/**
 * Hosts differ in the bits of the NaNs that they compute. This makes a NaN result the first NaN among `sources`,
 * quieted, or else the default NaN.
 */
export function settleNaN(result: Value, sources: readonly Value[]): Value {
  return guard(result, 'nan', sources, () => {
    const nan = sources.reduceRight(
      (later, source) => select(isNaN(source), quiet(resizeNaN(result.type, source)), later),
      defaultNaN(result.type),
    );
    return select(isNaN(result), nan, result);
  });
}

/** Keeps the sign and the top of the payload. */
function resizeNaN(type: ValueType, nan: Value): Value {
  if (nan.type === type) return nan;
  const bits = bitsOf(nan);
  if (type === f32) {
    return bitcast(f32, or(and(high(bits), 0xff80_0000), and(low(shiftRight(bits, 29)), 0x7f_ffff)));
  }
  return bitcast(type, join(shiftLeft(bits, 29), or(and(bits, 0x8000_0000), 0x7ff0_0000, field(bits, 3, 20))));
}
