import { bitcast, equal, high, join, less, low, or, select, shiftRight } from './bits.ts';
import { type Rounding, exactFma, roundings } from './exact-fma.ts';
import {
  type Operator,
  type Term,
  Value,
  type ValueType,
  bool,
  callHelper,
  constant,
  f32,
  f64,
  i32,
  i64,
  u32,
  u64,
  unify,
  widened,
} from './value.ts';

let rounding: Rounding = 'nearest';

/** The float additions, multiplications and conversions that `build` creates round in `direction`. */
export function withRounding<Result>(direction: Rounding, build: () => Result): Result {
  const outer = rounding;
  rounding = direction;
  try {
    return build();
  } finally {
    rounding = outer;
  }
}

export function currentRounding(): Rounding {
  return rounding;
}

function node(operator: Operator, ...terms: Term[]): Value {
  const operands = unify(operator, terms);
  return new Value(operator, operands[0].type, operands);
}

/** (a × b + c) × 2^scale with one rounding to `type`. It is slow: see `rarely`. */
export function scaledFma(type: ValueType, a: Term, b: Term, c: Term, scale: Value | number = 0): Value {
  const operands = unify('fma', [a, b, c]).map((operand) => convert(f64, operand));
  const settings = unify('fma', [constant(i32, type.bits), roundings.indexOf(rounding)]);
  return callHelper(type, exactFma, ...operands, scale instanceof Value ? scale : constant(i32, scale), ...settings);
}

function isDirected(value: Value): boolean {
  return rounding !== 'nearest' && value.type.kind === 'float';
}

/** Integers wrap. */
export function add(a: Term, b: Term): Value {
  const sum = node('add', a, b);
  return isDirected(sum) ? scaledFma(sum.type, a, 1, b) : sum;
}

/** a minus b. Integers wrap. */
export function sub(a: Term, b: Term): Value {
  const difference = node('sub', a, b);
  return isDirected(difference) ? scaledFma(difference.type, b, -1, a) : difference;
}

/** The product. Integers wrap. */
export function mul(a: Term, b: Term): Value {
  const product = node('mul', a, b);
  if (!isDirected(product)) return product;
  // Adding zero would change the sign of a zero product.
  const [x, y] = product.operands;
  return select(or(equal(x, 0), equal(y, 0)), product, scaledFma(product.type, x, y, 0));
}

/** Rounds once. */
export function fma(a: Term, b: Term, c: Term): Value {
  const fused = node('fma', a, b, c);
  return isDirected(fused) ? scaledFma(fused.type, a, b, c) : fused;
}

/** The high dword of the product of two 32-bit integers. */
export function mulHigh(a: Value, b: Value): Value {
  const wide = a.type === i32 ? i64 : u64;
  return bitcast(a.type, high(mul(convert(wide, a), convert(wide, b))));
}

/** The quotient of two floats, rounded to nearest. */
export const div = (a: Term, b: Term): Value => node('div', a, b);
/** The square root of a float, rounded to nearest. */
export const sqrt = (value: Value): Value => node('sqrt', value);
/** A float rounded down to a whole number. */
export const floor = (value: Value): Value => node('floor', value);
/** A float rounded up to a whole number. */
export const ceil = (value: Value): Value => node('ceil', value);
/** A float rounded toward zero to a whole number. */
export const trunc = (value: Value): Value => node('trunc', value);
/** A float rounded to the nearest whole number. A tie goes to the even one. */
export const roundEven = (value: Value): Value => node('nearest', value);

/** The negative. On floats it changes the sign bit only. */
export const neg = (value: Value): Value => (value.type.kind === 'float' ? node('neg', value) : sub(0, value));
/** The magnitude. On floats it changes the sign bit only. */
export const abs = (value: Value): Value => (value.type.kind === 'float' ? node('abs', value) : max(value, neg(value)));

/** `b < a ? b : a`, so on floats it knows nothing of NaNs or of the sign of zero. */
export function min(a: Term, b: Term): Value {
  const least = node('min', a, b);
  return least.type.carrier === 'i32' ? least : select(less(b, a), least.operands[1], least.operands[0]);
}

/** `a < b ? b : a`. */
export function max(a: Term, b: Term): Value {
  const most = node('max', a, b);
  return most.type.carrier === 'i32' ? most : select(less(a, b), most.operands[1], most.operands[0]);
}

/**
 * Converts by value. Integers are extended by their own sign, or cut. A float becomes an integer toward zero,
 * saturating, with 0 for a NaN. A bool becomes 0 or 1.
 */
export function convert(type: ValueType, value: Value): Value {
  const [to, from] = [widened(type), value.type];
  if (from === bool) return select(value, constant(to, 1), 0);
  if (from.carrier === to.carrier) return bitcast(to, value);
  if (from.carrier === 'i64' && to.carrier === 'i32') return bitcast(to, low(value));
  if (from.carrier === 'i32' && to.carrier === 'i64') {
    return bitcast(to, from === u32 ? join(value, 0) : join(value, shiftRight(value, 31)));
  }
  const converted = new Value('convert', to, [value]);
  if (to !== f32 || rounding === 'nearest') return converted;
  const exact = convert(f64, value);
  return select(equal(exact, 0), converted, scaledFma(f32, exact, 1, 0));
}
