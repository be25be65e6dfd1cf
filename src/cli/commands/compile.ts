import { basename, extname } from 'node:path';
import { Option, type Command } from 'commander';
import { InputError } from '../../base/errors.ts';
import { identityOf } from '../../base/output-file.ts';
import { targetNames } from '../../isa/target.ts';

interface Options {
  readonly target: string;
  readonly output?: string;
  readonly codeObjectVersion?: string;
}

async function compileSource(source: string, flags: string[], options: Options): Promise<void> {
  const { compile } = await import('../../toolchain/compile.ts');
  const { target, output = `${basename(source, extname(source))}.hsaco`, codeObjectVersion } = options;
  const version = codeObjectVersion === undefined ? undefined : Number(codeObjectVersion);
  const { includedFiles } = await import('../../toolchain/included-files.ts');
  if (includedFiles(source, flags).some((file) => identityOf(file) === identityOf(output))) {
    throw new InputError(`${output}: the output would overwrite a file that ${source} includes. Choose another name.`);
  }
  const { warnings } = await compile({ source, target, output, flags, codeObjectVersion: version });
  process.stderr.write(warnings);
}

export function addCompileCommand(program: Command): void {
  program
    .command('compile')
    .description('Compile OpenCL C, HIP or assembly to a code object with your clang')
    .argument('<source>', 'a .cl, .hip or .s file')
    .argument('[clang-flags...]', 'after --, as in: -- -O0 -DTILE=16')
    .option('--target <target>', `one of ${targetNames.join(', ')}`, targetNames[0])
    .option('-o, --output <file>', "the code object (default: the source's name with .hsaco, in this folder)")
    .addOption(new Option('--code-object-version <n>', "(default: the compiler's)").choices(['2', '3', '4', '5', '6']))
    .action(compileSource);
}
