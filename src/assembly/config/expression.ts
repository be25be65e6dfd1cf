import { suggest } from '../../base/suggest.ts';
import type { SourceValue } from './source.ts';

/** Gives the value of a name such as `i` or `cu.count`. */
export type Lookup = (name: string) => number;
type Evaluator = (lookup: Lookup) => number;

/** Arithmetic in a count, an index or a condition. True is 1 and false is 0. */
export interface Expression {
  readonly text: string;
  readonly source: SourceValue;
  readonly names: ReadonlySet<string>;
  readonly evaluate: Evaluator;
}

const MAX_LENGTH = 500;
const TOKEN = /0x[\da-f]+|\d+(?:\.\d+)?(?:e[+-]?\d+)?|[a-z_]\w*(?:\.\w+)*|[<>=!]=|\S/gi;

type Operators = ReadonlyMap<string, (a: number, b: number) => number>;

/** From the loosest binding to the tightest. */
const OPERATORS: readonly Operators[] = (
  [
    { or: (a, b) => Number(a !== 0 || b !== 0) },
    { and: (a, b) => Number(a !== 0 && b !== 0) },
    {
      '==': (a, b) => Number(a === b),
      '!=': (a, b) => Number(a !== b),
      '<': (a, b) => Number(a < b),
      '<=': (a, b) => Number(a <= b),
      '>': (a, b) => Number(a > b),
      '>=': (a, b) => Number(a >= b),
    },
    { '+': (a, b) => a + b, '-': (a, b) => a - b },
    // A remainder takes the divisor's sign, so (i - 1) % n walks round a ring.
    { '*': (a, b) => a * b, '/': (a, b) => a / b, '%': (a, b) => a - b * Math.floor(a / b) },
  ] as Record<string, (a: number, b: number) => number>[]
).map((level) => new Map(Object.entries(level)));

const FUNCTIONS = new Map<string, (...values: number[]) => number>(
  Object.entries({ abs: Math.abs, ceil: Math.ceil, floor: Math.floor, max: Math.max, min: Math.min }),
);

export function parseExpression(source: SourceValue, text: string = source.text): Expression {
  if (text.length > MAX_LENGTH) source.fail(`an expression can have at most ${MAX_LENGTH} characters`);
  const tokens: string[] = text.match(TOKEN) ?? [];
  const names = new Set<string>();

  const unexpected = (wanted: string): never =>
    source.fail(`in "${text}", expected ${wanted} but found ${tokens.length > 0 ? `"${tokens[0]}"` : 'the end'}`);
  const take = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;

  function call(name: string): Evaluator {
    const apply = FUNCTIONS.get(name) ?? source.fail(`no function named "${name}". ${suggest(name, FUNCTIONS.keys())}`);
    const operands = [binary(0)];
    while (apply.length > 1 && take(',')) operands.push(binary(0));
    if (!take(')')) unexpected('")"');
    return (lookup) => apply(...operands.map((operand) => operand(lookup)));
  }

  function primary(): Evaluator {
    if (take('-')) {
      const operand = primary();
      return (lookup) => -operand(lookup);
    }
    if (take('(')) {
      const inner = binary(0);
      return take(')') ? inner : unexpected('")"');
    }
    if (!/^\w/.test(tokens[0] ?? '')) unexpected('a number or a name');
    const token = tokens.shift()!;
    if (/^\d/.test(token)) return () => Number(token);
    if (take('(')) return call(token);
    names.add(token);
    return (lookup) => lookup(token);
  }

  function binary(level: number): Evaluator {
    if (level === OPERATORS.length) return primary();
    let result = binary(level + 1);
    while (OPERATORS[level].has(tokens[0])) {
      const [left, apply, right] = [result, OPERATORS[level].get(tokens.shift()!)!, binary(level + 1)];
      result = (lookup) => apply(left(lookup), right(lookup));
    }
    return result;
  }

  const evaluate = binary(0);
  if (tokens.length > 0) unexpected('an operator');
  return { text: text.trim(), source, names, evaluate };
}
