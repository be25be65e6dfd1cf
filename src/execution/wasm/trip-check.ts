import { type Guard, type Operator, type Value, f32, isDenormal, isNaN, or } from '../../isa/builder/index.ts';
import { mayBeDenormal } from './denormal-check.ts';

/** These give a NaN for any NaN operand, so a check on the result covers the operands. */
const propagatesNaN: ReadonlySet<Operator> = new Set<Operator>([
  'add',
  'sub',
  'mul',
  'div',
  'fma',
  'neg',
  'abs',
  'sqrt',
]);

function guardsUnder(roots: readonly Value[]): Value[] {
  const reached = new Set(roots);
  for (const { operator, operands, detail, varying } of reached) {
    if (!varying) continue;
    for (const operand of operands) reached.add(operand);
    if (operator === 'guard' && typeof (detail as Guard).trips !== 'string')
      reached.add((detail as Guard).trips as Value);
  }
  return [...reached].filter(({ operator, varying }) => operator === 'guard' && varying);
}

/** The lanes in which some guard under `roots` may need its exact form, or undefined if there is no such guard. */
export function tripCondition(roots: readonly Value[]): Value | undefined {
  const guards = guardsUnder(roots);
  const covered = new Set<Value>();
  const cover = (value: Value): void => {
    if (covered.has(value)) return;
    covered.add(value);
    if (value.operator === 'guard' || propagatesNaN.has(value.operator)) value.operands.forEach(cover);
  };
  for (const guard of guards) if ((guard.detail as Guard).trips === 'nan') cover(guard.operands[0]);

  const conditions: Value[] = [];
  const flushedSingles: Value[] = [];
  for (const guard of guards) {
    const { trips } = guard.detail as Guard;
    const [plain] = guard.operands;
    if (trips === 'nan') {
      if (!covered.has(guard)) conditions.push(isNaN(plain));
    } else if (trips !== 'denormal') {
      conditions.push(trips);
    } else if (plain.type === f32) {
      flushedSingles.push(plain);
    } else {
      conditions.push(isDenormal(plain));
    }
  }
  conditions.unshift(...mayBeDenormal(flushedSingles));
  return conditions.length > 0 ? conditions.reduce((a, b) => or(a, b)) : undefined;
}
