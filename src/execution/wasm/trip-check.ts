import {
  type Guard,
  type Operator,
  type Value,
  add,
  f32,
  isDenormal,
  isNaN,
  max,
  or,
} from '../../isa/builder/index.ts';
import { type Role, inputsToCheck, isTooTiny, mayBeDenormal, rankOf } from './denormal-check.ts';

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

const anyOf = (conditions: readonly Value[]): Value => conditions.reduce((a, b) => or(a, b));

/** A value for each quad, how those of several quads combine, and the lanes that the result makes suspect. */
export interface Sign {
  readonly value: Value;
  readonly combine: (a: Value, b: Value) => Value;
  readonly suspects: (combined: Value) => Value;
}

/** Finds the lanes in which some guard under `roots` may need its exact form. */
export class TripCheck {
  private readonly tinyInputs: Map<Value, Role>;
  /** The f32 values that must not be NaNs, and bools for all other guards. */
  private readonly singles: Value[] = [];
  private readonly others: Value[] = [];

  constructor(roots: readonly Value[]) {
    const guards = guardsUnder(roots);
    const covered = new Set<Value>();
    const cover = (value: Value): void => {
      if (covered.has(value)) return;
      covered.add(value);
      if (value.operator === 'guard' || propagatesNaN.has(value.operator)) value.operands.forEach(cover);
    };
    for (const guard of guards) if ((guard.detail as Guard).trips === 'nan') cover(guard.operands[0]);

    const flushedSingles: Value[] = [];
    for (const guard of guards) {
      const { trips } = guard.detail as Guard;
      const [plain] = guard.operands;
      if (typeof trips !== 'string') this.others.push(trips);
      else if (trips === 'nan' && covered.has(guard)) continue;
      else if (plain.type === f32) (trips === 'nan' ? this.singles : flushedSingles).push(plain);
      else this.others.push(trips === 'nan' ? isNaN(plain) : isDenormal(plain));
    }
    this.tinyInputs = inputsToCheck(flushedSingles);
  }

  /** Undefined if there is no guard. */
  get lanes(): Value | undefined {
    const conditions = [...mayBeDenormal(this.tinyInputs), ...this.singles.map(isNaN), ...this.others];
    return conditions.length > 0 ? anyOf(conditions) : undefined;
  }

  /** A bool: what all lanes share makes them suspect. `signs` leaves that out. */
  get sharedSuspicion(): Value | undefined {
    const conditions = mayBeDenormal(new Map([...this.tinyInputs].filter(([input]) => !input.varying)));
    conditions.push(...this.others.filter(({ varying }) => !varying));
    return conditions.length > 0 ? anyOf(conditions) : undefined;
  }

  /** A cheaper check, which suspects a few more lanes: every input counts as a factor, and a sum stands for its terms. */
  get signs(): Sign[] {
    const { singles } = this;
    const others = this.others.filter(({ varying }) => varying);
    const tinyInputs = new Map([...this.tinyInputs].filter(([input]) => input.varying));
    const signs: Sign[] = [];
    if (tinyInputs.size > 0) {
      const role = [...tinyInputs.values()].includes('factor') ? 'factor' : 'term';
      signs.push({ value: rankOf([...tinyInputs.keys()]), combine: max, suspects: (rank) => isTooTiny(rank, role) });
    }
    if (singles.length > 0) signs.push({ value: singles.reduce((a, b) => add(a, b)), combine: add, suspects: isNaN });
    if (others.length > 0) signs.push({ value: anyOf(others), combine: or, suspects: (lanes) => lanes });
    return signs;
  }
}
