import { once } from 'node:events';
import type { Command } from 'commander';
import type { Opcode } from '../../isa/opcodes/opcode.ts';
import type { Target } from '../../isa/target.ts';

const LINES_PER_WRITE = 4096;

/** Waits for a slow reader, since the listing of a library can be larger than memory. */
async function writeLines(lines: readonly string[]): Promise<void> {
  if (!process.stdout.write(`${lines.join('\n')}\n`)) await once(process.stdout, 'drain');
}

async function opcodesAddedBy(config: string, target: Target): Promise<Opcode[]> {
  const { loadWithBuiltIns } = await import('../../jobs/load-config.ts');
  const { opcodesFor } = await import('../../isa/extension.ts');
  return opcodesFor(target, (await loadWithBuiltIns(config)).instructions);
}

async function printListing(file: string, options: { target?: string; config?: string }): Promise<void> {
  const { availableTargets, readCodeObjectFile, selectElfFiles } = await import('../../code-object/read.ts');
  const { listCodeObject } = await import('../../code-object/listing.ts');
  const bytes = readCodeObjectFile(file);
  const choices = options.target === undefined ? await availableTargets(bytes, file) : [options.target];
  const { target, files } = await selectElfFiles(bytes, file, choices[0]);
  const added = options.config === undefined ? [] : await opcodesAddedBy(options.config, target);
  let lines = choices.length > 1 ? [`// Choose another of ${choices.join(', ')} with --target.`] : [];
  for (const elf of files) {
    for (const line of listCodeObject(elf, target, added)) {
      if (lines.push(line) < LINES_PER_WRITE) continue;
      await writeLines(lines);
      lines = [];
    }
  }
  if (lines.length > 0) await writeLines(lines);
}

export function addDisasmCommand(program: Command): void {
  program
    .command('disasm')
    .description("Print a code object's instructions in LLVM's syntax")
    .argument('<file>', 'a code object, offload bundle, HIP executable or HIP library')
    .option('--target <target>', 'the code to take from a bundle, such as gfx900 (default: the oldest target)')
    .option('--config <file>', 'a config whose plugins add instructions')
    .action(printListing);
}
