import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { packagePath } from '../../../src/base/package-root.ts';
import { cached } from '../../support/cache.ts';
import { sourceFile, sourceTexts } from '../../support/compile.ts';
import { runTool } from '../../support/tools.ts';
import type { RandomProgram } from './program.ts';

const HOST_SOURCE = packagePath('test', 'conformance', 'random', 'pocl-host.c');

/** What the program leaves in `out` when PoCL runs it on the CPU. */
export async function runOnPocl(program: RandomProgram) {
  const { source, flags, input, seed, grid, workgroup, outputs } = program;
  const host = await cached(sourceTexts(HOST_SOURCE), '.exe', (path) =>
    runTool('clang-19', [HOST_SOURCE, '-lOpenCL', '-o', path]),
  );
  const result = await cached(['PoCL', program], '.bin', async (path) => {
    const inputFile = await cached(input, '.bin', (file) => writeFile(file, input));
    // Unoptimised, it builds four times as fast, and shares less of LLVM with the code that it checks.
    const options = [...flags, '-cl-opt-disable'].join(' ');
    const args = [await sourceFile(source, '.cl'), options, inputFile, seed, grid, workgroup];
    await runTool('env', ['POCL_KERNEL_CACHE=0', host, ...args, path, 8 * grid * outputs.length].map(String));
  });
  return new BigUint64Array(new Uint8Array(readFileSync(result)).buffer);
}
