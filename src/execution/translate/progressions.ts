import {
  Value,
  add,
  and,
  bitcast,
  constant,
  convert,
  countLeadingZeros,
  equal,
  high,
  join,
  less,
  lessOrEqual,
  low,
  mul,
  not,
  or,
  select,
  shiftLeft,
  shiftRight,
  sub,
  u32,
  u64,
  xor,
} from '../../isa/builder/index.ts';
import { LAST_LANE, MOST_STEP_BYTES } from '../routines/regular-lanes.ts';
import { wideSumOf } from './wide-sums.ts';

/** A value that is `first + lane × step` in every lane, wrapping at its width, if some scalar bools all hold. */
export interface Progression {
  readonly first: Value;
  /** Without it, the value is the same in all lanes. */
  readonly step?: Value | undefined;
  readonly conditions: readonly Value[];
}

/** Past this, following a value costs about as much as computing it in every lane. */
const MOST_CONDITIONS = 24;

const unsigned = (value: Value): Value => bitcast(value.type.bits === 64 ? u64 : u32, value);
const lastOf = ({ first, step }: Progression): Value => (step ? add(first, mul(step, LAST_LANE)) : first);
export const isFlat = ({ step }: Progression): Value[] => (step ? [equal(step, 0)] : []);

export const hasSmallStep = ({ step }: Progression): Value[] => (step ? [less(unsigned(step), MOST_STEP_BYTES)] : []);

/** That it never falls from one lane to the next, as an unsigned number. */
export function rises(progression: Progression): Value[] {
  const { first, step } = progression;
  if (!step) return [];
  return [...hasSmallStep(progression), lessOrEqual(unsigned(first), unsigned(lastOf(progression)))];
}

/** If it rises, the highest bit that is set here is the highest that differs between any two lanes. */
const differingBits = (progression: Progression): Value => unsigned(xor(progression.first, lastOf(progression)));

/**
 * Most addresses are evenly spaced over the lanes. This follows the arithmetic that makes them with a few scalar
 * operations, so that it need not be done in every lane.
 */
export class Progressions {
  private readonly known: Map<Value, Progression | undefined> = new Map();

  /** Says what an input, such as a register, holds. */
  assume(input: Value, progression: Progression): void {
    this.known.set(input, progression);
  }

  clear(): void {
    this.known.clear();
  }

  /** Undefined for a value that cannot be followed. */
  of(value: Value): Progression | undefined {
    if (value.type.kind === 'float') return undefined;
    if (!value.varying) return { first: value, conditions: [] };
    if (!this.known.has(value)) this.known.set(value, this.derive(value));
    return this.known.get(value);
  }

  private derive(value: Value): Progression | undefined {
    if (['input', 'guard', 'helper', 'helper-if'].includes(value.operator)) return undefined;
    // Following a carry takes many more conditions than following the whole sum.
    const wide = wideSumOf(value.operator === 'join' ? value.operands[1] : value);
    if (wide && value.operator !== 'join') return this.of(high(wide.sum));
    if (wide && value.operands[0] === wide.lowDword) return this.of(wide.sum);
    const operands: Progression[] = [];
    for (const operand of value.operands) {
      const progression = this.of(operand);
      if (!progression) return undefined;
      operands.push(progression);
    }
    const firsts = operands.map(({ first }) => first);
    const first = new Value(value.operator, value.type, firsts, value.detail);
    const spacing = operands.some(({ step }) => step) ? spacingOf(first, operands) : { conditions: [] };
    if (!spacing) return undefined;
    const conditions = [...new Set([...operands, spacing].flatMap((each) => each.conditions))];
    return conditions.length <= MOST_CONDITIONS ? { first, step: spacing.step, conditions } : undefined;
  }
}

type Spacing = Omit<Progression, 'first'>;

/** `first` is the operation on the first lane of each operand. Some operand has a step. */
function spacingOf(first: Value, [a, b]: readonly Progression[]): Spacing | undefined {
  const { operator, type } = first;
  const always = (step: Value | undefined): Spacing => ({ step, conditions: [] });
  switch (operator) {
    case 'bitcast':
      return always(bitcast(type, a.step!));
    case 'add':
      return always(a.step && b.step ? add(a.step, b.step) : (a.step ?? b.step));
    case 'sub':
      return always(b.step ? sub(a.step ?? 0, b.step) : a.step);
    case 'mul':
      return a.step ? { step: mul(a.step, b.first), conditions: isFlat(b) } : always(mul(a.first, b.step!));
    case 'shl':
      return b.step ? undefined : always(shiftLeft(a.step!, b.first));
    case 'shr':
      return b.step ? undefined : { conditions: [...rises(a), equal(shiftRight(differingBits(a), b.first), 0)] };
    case 'low':
      return always(low(a.step!));
    case 'high':
      return { conditions: [...rises(a), equal(high(differingBits(a)), 0)] };
    case 'join':
      return { step: a.step && join(a.step, 0), conditions: [...rises(a), ...isFlat(b)] };
    case 'and':
    case 'or':
      return a.step && b.step ? undefined : a.step ? masked(operator, a, b.first) : masked(operator, b, a.first);
    case 'lt':
      // Two straight lines cross at most once. This is how a carry is found.
      if (a.first.type.kind !== 'unsigned') return undefined;
      return { conditions: [...rises(a), ...rises(b), equal(first, less(lastOf(a), lastOf(b)))] };
    default:
      return undefined;
  }
}

/** A mask must let all the bits that vary through, or none of them. */
function masked(operator: 'and' | 'or', progression: Progression, mask: Value): Spacing | undefined {
  if (mask.type.bits !== 32) return undefined;
  const varying = low(shiftRight(convert(u64, constant(u32, -1)), countLeadingZeros(differingBits(progression))));
  const passing = and(varying, operator === 'and' ? mask : not(mask));
  const passesNone = equal(passing, 0);
  return {
    step: select(passesNone, 0, progression.step!),
    conditions: [...rises(progression), or(passesNone, equal(passing, varying))],
  };
}
