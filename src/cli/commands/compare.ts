import type { Command } from 'commander';
import { InputError } from '../../base/errors.ts';

async function compare(first: string, second: string, options: { all?: boolean; json?: boolean }): Promise<void> {
  const { compareReports, readComparableReport } = await import('../../observe/report/compare.ts');
  const { formatComparison, refusalOf } = await import('../compare/text.ts');
  const comparison = compareReports(readComparableReport(first), readComparableReport(second));
  const text = options.json
    ? JSON.stringify(comparison, undefined, 2)
    : formatComparison(comparison, [first, second], options);
  console.log(text);
  const refusal = refusalOf(comparison, [first, second]);
  if (refusal) throw new InputError(refusal);
}

export function addCompareCommand(program: Command): void {
  program
    .command('compare')
    .description('Show what differs between two runs, in config and in outcome')
    .argument('<a>', 'a JSON report')
    .argument('<b>', 'another')
    .option('--all', 'list every statistic that differs, and not only those that changed most')
    .option('--json', 'print every difference as JSON')
    .action(compare);
}
