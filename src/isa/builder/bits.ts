import {
  type Bitwise,
  type Comparison,
  type Term,
  Value,
  type ValueType,
  bool,
  constant,
  constantNumber,
  u32,
  u64,
  unify,
  widened,
} from './value.ts';

/** The same bits as another type of the same width. */
export function bitcast(type: ValueType, value: Value): Value {
  const wide = widened(type);
  if (wide.bits !== value.type.bits) throw new TypeError(`Cannot read ${value.type.name} as ${wide.name}`);
  if (value.type === wide) return value;
  if (value.operator === 'bitcast') return bitcast(wide, value.operands[0]);
  if (value.operator === 'constant' && value.type.carrier === wide.carrier) {
    return new Value('constant', wide, [], value.detail);
  }
  return new Value('bitcast', wide, [value]);
}

function uncast(value: Value): Value {
  return value.operator === 'bitcast' ? value.operands[0] : value;
}

function half(which: 'low' | 'high', value: Value): Value {
  const source = uncast(value);
  if (source.operator === 'join') return source.operands[which === 'low' ? 0 : 1];
  if (source.operator === 'constant' && typeof source.detail === 'bigint') {
    return constant(u32, BigInt.asIntN(32, which === 'low' ? source.detail : source.detail >> 32n));
  }
  return new Value(which, u32, [bitcast(u64, value)]);
}

/** The low dword of any 64-bit value, as u32. */
export const low = (value: Value): Value => half('low', value);
/** The high dword of any 64-bit value, as u32. */
export const high = (value: Value): Value => half('high', value);

/** Two dwords as one u64. */
export function join(lowDword: Value | number, highDword: Value | number): Value {
  const [a, b] = [lowDword, highDword].map((term) =>
    term instanceof Value ? bitcast(u32, term) : constant(u32, term),
  );
  if (a.operator === 'low' && b.operator === 'high' && uncast(a.operands[0]) === uncast(b.operands[0])) {
    return a.operands[0];
  }
  const [knownLow, knownHigh] = [constantNumber(a), constantNumber(b)];
  if (knownLow !== undefined && knownHigh !== undefined) {
    return constant(u64, (BigInt(knownHigh) << 32n) | BigInt(knownLow >>> 0));
  }
  return new Value('join', u64, [a, b]);
}

function logic(operator: Bitwise, terms: readonly Term[]): Value {
  const operands = unify(operator, terms);
  const { type } = operands[0];
  if (type.kind === 'float') throw new TypeError(`${operator} takes integers or bools, not ${type.name}`);
  if (operands.length === 1) return new Value(operator, type, operands);
  return operands.reduce((a, b) => new Value(operator, type, [a, b]));
}

/** Bitwise AND of integers, or logical AND of bools. */
export const and = (...terms: [Term, Term, ...Term[]]): Value => logic('and', terms);
/** Bitwise OR of integers, or logical OR of bools. */
export const or = (...terms: [Term, Term, ...Term[]]): Value => logic('or', terms);
/** Bitwise exclusive OR of integers, or that of bools. */
export const xor = (...terms: [Term, Term, ...Term[]]): Value => logic('xor', terms);
/** Every bit of an integer inverted, or the opposite of a bool. */
export const not = (value: Value): Value => logic('not', [value]);
/** How many zeros lie above the highest set bit. For zero, all its bits. A count has the operand's type. */
export const countLeadingZeros = (value: Value): Value => logic('clz', [value]);
/** How many zeros lie below the lowest set bit. For zero, all its bits. */
export const countTrailingZeros = (value: Value): Value => logic('ctz', [value]);
/** How many bits are set. */
export const countOnes = (value: Value): Value => logic('popcnt', [value]);

function shift(operator: 'shl' | 'shr', value: Value, count: Value | number): Value {
  if (count === 0) return value;
  const amount = count instanceof Value ? count : constant(u32, count);
  if (value.type.kind === 'float' || amount.type.carrier !== 'i32') {
    throw new TypeError(`Cannot shift ${value.type.name} by ${amount.type.name}`);
  }
  return new Value(operator, value.type, [value, amount]);
}

/** The count is a 32-bit integer, taken modulo the width. */
export const shiftLeft = (value: Value, count: Value | number): Value => shift('shl', value, count);
/** Arithmetic for a signed value, logical for an unsigned one. */
export const shiftRight = (value: Value, count: Value | number): Value => shift('shr', value, count);

/** `width` bits from bit `offset`: sign-extended from a signed value, zero-extended from an unsigned one. */
export function field(value: Value, offset: number, width: number): Value {
  const { bits, kind } = value.type;
  if (offset + width === bits) return shiftRight(value, offset);
  if (kind === 'signed') return shiftRight(shiftLeft(value, bits - offset - width), bits - width);
  return and(shiftRight(value, offset), width < 53 ? 2 ** width - 1 : (1n << BigInt(width)) - 1n);
}

function compare(operator: Comparison, a: Term, b: Term): Value {
  const operands = unify(operator, [a, b]);
  const ordered = operator === 'lt' || operator === 'le';
  if (ordered && operands[0].type !== operands[1].type) {
    throw new TypeError(`Cannot order ${operands[0].type.name} against ${operands[1].type.name}`);
  }
  return new Value(operator, bool, operands);
}

/** Whether a = b. It is false for a NaN. */
export const equal = (a: Term, b: Term): Value => compare('eq', a, b);
/** Whether a ≠ b. It is true for a NaN. */
export const notEqual = (a: Term, b: Term): Value => compare('ne', a, b);
/** Whether a is less than b. It is false for a NaN. */
export const less = (a: Term, b: Term): Value => compare('lt', a, b);
/** Whether a ≤ b. It is false for a NaN. */
export const lessOrEqual = (a: Term, b: Term): Value => compare('le', a, b);
/** Whether a is greater than b. It is false for a NaN. */
export const greater = (a: Term, b: Term): Value => compare('lt', b, a);
/** Whether a ≥ b. It is false for a NaN. */
export const greaterOrEqual = (a: Term, b: Term): Value => compare('le', b, a);

export const isBitSet = (value: Value, bit: number): Value => notEqual(field(value, bit, 1), 0);

/** `whenTrue` where the condition holds, and `whenFalse` elsewhere. */
export function select(condition: Value, whenTrue: Term, whenFalse: Term): Value {
  if (condition.type !== bool) throw new TypeError(`select needs a bool, not ${condition.type.name}`);
  const [a, b] = unify('select', [whenTrue, whenFalse]);
  return new Value('select', a.type, [condition, a, b]);
}
