import type { Command } from 'commander';

async function listComponents(names: string[], options: { config: string; json?: boolean }): Promise<void> {
  const config = await (await import('../../jobs/load-config.ts')).loadWithBuiltIns(options.config);
  const { catalogueOf, formatCatalogue, narrow } = await import('../config/catalogue.ts');
  const catalogue = names.length === 0 ? catalogueOf(config) : narrow(catalogueOf(config), names);
  console.log(options.json ? JSON.stringify(catalogue, undefined, 2) : formatCatalogue(catalogue));
}

export function addComponentsCommand(program: Command): void {
  program
    .command('components')
    .description('List the components and policies, with their parameters, ports and statistics')
    .argument('[names...]', 'only these: such as cache, l1v, replacement or lru')
    .option('--config <name|file>', "also list this config's plugins", 'r9nano')
    .option('--json', 'print JSON')
    .action(listComponents);
}
