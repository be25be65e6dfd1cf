import { printable } from '../../code-object/printable.ts';
import { formatCount, formatCounted } from '../../observe/format.ts';
import { warningsOf, type Axis, type Row } from './speed-ups.ts';

const MOST_LINES_OF_A_KIND = 10;

/** A line for each distinct message, with the first point that has it. */
function listOnce(messages: readonly (readonly [label: string, text: string])[], kind: string): string[] {
  const labelsByText = new Map<string, string[]>();
  for (const [label, text] of messages) if (!labelsByText.get(text)?.push(label)) labelsByText.set(text, [label]);
  const lines = Array.from(labelsByText, ([text, labels]) => {
    const others = labels.length > 1 ? ` (and ${formatCounted(labels.length - 1, 'other point')})` : '';
    return `${labels[0]}${others}: ${printable(text)}`;
  });
  const unlisted = lines.splice(MOST_LINES_OF_A_KIND).length;
  return unlisted > 0 ? [...lines, `results.csv has ${formatCounted(unlisted, `more ${kind}`)}.`] : lines;
}

export function hasFailed({ result }: Row): boolean {
  return result !== undefined && result.status !== 'ok';
}

/** The failures, and then the warnings. */
export function listProblems(rows: readonly Row[], axes: readonly Axis[], labelOf: (row: Row) => string): string[] {
  const failures = rows
    .filter(hasFailed)
    .map((row) => [labelOf(row), `${row.result!.status}. ${row.result!.cause ?? ''}`] as const);
  const warnings = [...warningsOf(rows, axes)].flatMap(([row, texts]) =>
    texts.map((text) => [labelOf(row), `ok. ${text}`] as const),
  );
  return [...listOnce(failures, 'failure'), ...listOnce(warnings, 'warning')];
}

/** Such as "1 fault, 6 ok". */
export function tally(rows: readonly Row[]): string {
  const counts = new Map<string, number>();
  for (const { result: { status = 'pending' } = {} } of [
    ...rows.filter(hasFailed),
    ...rows.filter((row) => !hasFailed(row)),
  ])
    counts.set(status, (counts.get(status) ?? 0) + 1);
  return Array.from(counts, ([status, count]) => `${formatCount(count)} ${status}`).join(', ');
}
