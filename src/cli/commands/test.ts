import type { Command } from 'commander';
import { ExitCode } from '../../jobs/process/exit-code.ts';

export function addTestCommand(program: Command): void {
  program
    .command('test')
    .description("Run a plugin's mocha tests, with nothing to install")
    .argument('[paths...]', 'test files, or folders with *.test.ts and *.test.js', ['.'])
    .action(async (paths: string[]) => {
      const { runTests } = await import('../plugin/run-tests.ts');
      process.exitCode = (await runTests(paths)) === 0 ? ExitCode.success : ExitCode.wrongResult;
    });
}
