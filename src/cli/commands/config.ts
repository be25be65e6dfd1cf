import { Option, type Command } from 'commander';
import { setOption } from '../../flags/values.ts';
import type { GraphFormat } from '../config/graph.ts';

interface ShowOptions {
  readonly set?: readonly string[];
  readonly json?: boolean;
  readonly graph?: boolean;
  readonly format?: GraphFormat;
}

async function show(name: string, { set, json, graph, format }: ShowOptions): Promise<void> {
  const config = await (await import('../../jobs/load-config.ts')).loadWithBuiltIns(name, set);
  if (graph) console.log((await import('../config/graph.ts')).drawGraph(config, format ?? 'text').join('\n'));
  else if (json) console.log(JSON.stringify(config, undefined, 2));
  else process.stdout.write((await import('yaml')).stringify(config.toJSON(), { lineWidth: 0 }));
}

async function printSchema(name: string): Promise<void> {
  const config = await (await import('../../jobs/load-config.ts')).loadWithBuiltIns(name);
  const { configJsonSchema } = await import('../../assembly/config/json-schema.ts');
  console.log(JSON.stringify(configJsonSchema(config), undefined, 2));
}

export function addConfigCommand(program: Command): void {
  const config = program.command('config').description('Show a config, or the JSON Schema of configs');
  config
    .command('show')
    .description('Check a config, and print it with every default filled in')
    .argument('[name|file]', 'a built-in config or a file', 'r9nano')
    .addOption(setOption())
    .addOption(new Option('--json', 'print JSON in place of YAML').conflicts(['graph', 'format']))
    .option('--graph', 'draw the topology')
    .addOption(
      new Option('--format <format>', 'of the graph').choices(['text', 'mermaid', 'dot']).implies({ graph: true }),
    )
    .action(show);
  config
    .command('schema')
    .description('Print a JSON Schema, with which editors complete and check configs')
    .argument('[name|file]', 'the config whose names and plugins it knows', 'r9nano')
    .action(printSchema);
}
