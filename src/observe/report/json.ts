import type { Report } from './report.ts';

/** The report's fields, and the entries of each. What lies deeper is small enough for one string. */
const SPLIT_LEVELS = 2;
const INDENT = '  ';

/** The text of `JSON.stringify(report, undefined, 2)` in pieces, since no string could hold that of a long run. */
export function* reportToJson(report: Report): Iterable<string> {
  yield* piecesOf(report, 0);
  yield '\n';
}

function* piecesOf(value: unknown, level: number): Iterable<string> {
  const margin = `\n${INDENT.repeat(level)}`;
  if (level === SPLIT_LEVELS || typeof value !== 'object' || value === null || 'toJSON' in value) {
    return yield (JSON.stringify(value, undefined, INDENT) ?? 'null').replaceAll('\n', margin);
  }
  const isList = Array.isArray(value);
  const [open, close] = isList ? '[]' : '{}';
  let isEmpty = true;
  for (const [key, item] of isList ? value.entries() : Object.entries(value)) {
    if (item === undefined && !isList) continue;
    yield `${isEmpty ? open : ','}${margin}${INDENT}${isList ? '' : `${JSON.stringify(key)}: `}`;
    yield* piecesOf(item, level + 1);
    isEmpty = false;
  }
  yield `${isEmpty ? open : margin}${close}`;
}
