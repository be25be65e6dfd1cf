import { Option, type Command } from 'commander';
import { TraceFilterOptions } from '../../flags/trace-flags.ts';
import { parseCount } from '../../flags/values.ts';
import type { Query } from '../trace/query.ts';

export function addTraceCommand(program: Command): void {
  const filters = new TraceFilterOptions();
  const command = program
    .command('trace')
    .description('List, summarise or convert the messages of a trace, or follow one to its causes and effects')
    .argument('<file>', 'a .pb or .jsonl file from --trace');
  for (const option of filters.options) command.addOption(option);
  command
    .option('--follow <id>', 'only this message, its causes and its effects', (id) => parseCount(id.replace(/^#/, '')))
    .addOption(
      new Option('--summary', 'counts and latencies by route and type').conflicts(['format', 'limit', 'output']),
    )
    .addOption(
      new Option('--format <format>', 'default: text, or diagram with --follow').choices([
        'text',
        'diagram',
        'mermaid',
      ]),
    )
    .option('--limit <count|all>', 'the most messages to print (default: 200)', (text) =>
      text === 'all' ? Infinity : parseCount(text),
    )
    .addOption(new Option('-o, --output <file>', 'write them to a .pb, .jsonl or .pftrace file').conflicts('format'))
    .action(async (file: string, options: Omit<Query, 'filter'>) => {
      const { queryTrace } = await import('../trace/query.ts');
      await queryTrace(file, { ...options, filter: filters.filterOf(options) });
    });
}
