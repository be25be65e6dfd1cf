import {
  type Value,
  add,
  and,
  bitcast,
  bitsOf,
  constant,
  equal,
  f32,
  f64,
  field,
  fromHalf,
  greater,
  greaterOrEqual,
  high,
  i32,
  i64,
  isBitSet,
  isNaN,
  join,
  less,
  low,
  max,
  min,
  not,
  or,
  select,
  settleNaN,
  shiftLeft,
  shiftRight,
  sub,
  toHalf,
  xor,
} from '../builder/index.ts';

/** Which denormals a float atomic takes for zeros. */
export interface Flushing {
  readonly sources: boolean;
  readonly results: boolean;
}

/** What an atomic leaves in memory. All values are u32, or all u64. `second` is the second data operand. */
export type Combine = (old: Value, data: Value, second: Value, flushes?: Flushing) => Value;

const signed = (bits: Value): Value => bitcast(bits.type.bits === 64 ? i64 : i32, bits);
const float = (bits: Value): Value => bitcast(bits.type.bits === 64 ? f64 : f32, bits);
const sum = (a: Value, b: Value): Value => settleNaN(add(a, b), [a, b]);

/** Bits that are a denormal, in a format with this sign bit and exponent field, become a zero of their sign. */
const flusher =
  (signBit: bigint, exponent: bigint) =>
  (bits: Value, flushes: boolean | undefined): Value =>
    flushes ? select(equal(and(bits, exponent), 0), and(bits, signBit), bits) : bits;
type Flusher = ReturnType<typeof flusher>;

const flushedHalf = flusher(0x8000n, 0x7c00n);
const flushedBrainFloat = flusher(0x8000n, 0x7f80n);
const flushedSingle = flusher(1n << 31n, 0xffn << 23n);
const flushedDouble = flusher(1n << 63n, 0x7ffn << 52n);
const flushed: Flusher = (bits, flushes) => (bits.type.bits === 64 ? flushedDouble : flushedSingle)(bits, flushes);

function floatAddition(addBits: (a: Value, b: Value) => Value, flush: Flusher): Combine {
  return (old, data, _, flushes) =>
    flush(addBits(flush(old, flushes?.sources), flush(data, flushes?.sources)), flushes?.results);
}

const floatCompareStore: Combine = (old, expected, data, flushes) => {
  const [a, b] = [old, expected].map((bits) => float(flushed(bits, flushes?.sources)));
  return flushed(select(equal(a, b), data, old), flushes?.sources);
};

/**
 * A signaling NaN wins and is quieted, a quiet one loses, and -0 is less than +0 (CDNA3 manual, section 9.2.3).
 * Flushing affects only the comparison: the result is one of the two as it came, and on a tie the old one.
 */
function floatExtremum(wins: typeof less): Combine {
  return (old, data, _, flushes) => {
    const [oldBits, dataBits] = [old, data].map((bits) => flushed(bits, flushes?.sources));
    const [a, b] = [float(oldBits), float(dataBits)];
    const quietBit = constant(old.type, 2 ** (old.type.bits === 64 ? 51 : 22));
    const signals = (bits: Value): Value => and(isNaN(float(bits)), equal(and(bits, quietBit), 0));
    const winsBySign = and(equal(a, b), wins(signed(dataBits), signed(oldBits)));
    const winner = select(or(isNaN(a), wins(b, a), winsBySign), data, old);
    return select(signals(old), or(old, quietBit), select(signals(data), or(data, quietBit), winner));
  };
}

function onHalves(combine: Combine): Combine {
  return (old, data, second, flushes) => {
    const [lower, upper] = [0, 16].map((offset) =>
      combine(field(old, offset, 16), field(data, offset, 16), second, flushes),
    );
    return or(lower, shiftLeft(upper, 16));
  };
}

function addBrainFloats(a: Value, b: Value): Value {
  const total = sum(float(shiftLeft(a, 16)), float(shiftLeft(b, 16)));
  const bits = bitsOf(total);
  return shiftRight(select(isNaN(total), bits, add(add(bits, 0x7fff), field(bits, 16, 1))), 16);
}

const exchangeIfMarked = (old: Value, data: Value): Value => select(isBitSet(data, 31), and(data, 0x7fff_ffff), old);

export const atomics = {
  swap: (_, data) => data,
  cmpswap: (old, data, expected) => select(equal(old, expected), data, old),
  // LDS takes the two operands in the other order.
  cmpst: (old, expected, data) => select(equal(old, expected), data, old),
  fcmpst: floatCompareStore,
  add: (old, data) => add(old, data),
  sub: (old, data) => sub(old, data),
  rsub: (old, data) => sub(data, old),
  inc: (old, limit) => select(greaterOrEqual(old, limit), constant(old.type, 0), add(old, 1)),
  dec: (old, limit) => select(or(equal(old, 0), greater(old, limit)), limit, sub(old, 1)),
  wrap: (old, data, second) => select(greaterOrEqual(old, data), sub(old, data), add(old, second)),
  umin: (old, data) => min(old, data),
  umax: (old, data) => max(old, data),
  smin: (old, data) => bitsOf(min(signed(old), signed(data))),
  smax: (old, data) => bitsOf(max(signed(old), signed(data))),
  and: (old, data) => and(old, data),
  or: (old, data) => or(old, data),
  xor: (old, data) => xor(old, data),
  mskor: (old, mask, data) => or(and(old, not(mask)), data),
  condxchg32: (old, data) => join(exchangeIfMarked(low(old), low(data)), exchangeIfMarked(high(old), high(data))),
  fmin: floatExtremum(less),
  fmax: floatExtremum(greater),
  fadd: floatAddition((a, b) => bitsOf(sum(float(a), float(b))), flushed),
  pk_add_f16: onHalves(floatAddition((a, b) => toHalf(sum(fromHalf(a), fromHalf(b))), flushedHalf)),
  pk_add_bf16: onHalves(floatAddition(addBrainFloats, flushedBrainFloat)),
} satisfies Record<string, Combine>;

export type AtomicName = keyof typeof atomics;
