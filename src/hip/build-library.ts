import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { makeFolder, writeAtomicallySync } from '../base/output-file.ts';
import { packagePath } from '../base/package-root.ts';
import { findProgram, runProgram } from '../toolchain/programs.ts';
import { hipFunctions } from './dispatch.ts';
import { otherFunctions } from './other-functions.ts';

export const LIBRARY_NAME = 'libamdhip64.so.5';
/** A program checks that the library has these. The loader then accepts a symbol that has no version. */
const SYMBOL_VERSIONS = ['4.2', '4.3', '4.4', '4.5', '5.0', '5.1', '5.2', '5.3', '5.5', '5.6'];

function findCompiler(): string {
  const names = process.env.CC ? [process.env.CC] : ['cc', 'gcc', 'clang'];
  const compiler = names.map((name) => findProgram(name)).find((path) => path !== undefined);
  if (compiler) return compiler;
  throw new InputError(
    `exec needs a C compiler, once, and found no ${names.join(' or ')}. Install one (apt install gcc), or set CC.`,
  );
}

/** The path of the stand-in for libamdhip64. It is built on first use, and kept in the user's cache. */
export async function buildLibrary(): Promise<string> {
  if (process.platform !== 'linux' || process.arch !== 'x64') {
    throw new InputError(`exec runs programs for Linux on x86-64, and this is ${process.platform} on ${process.arch}.`);
  }
  const served = Object.keys(hipFunctions).filter((name) => !name.startsWith('gcnsim'));
  const withOwnStreams = served.filter((name) => /^hip(Mem(cpy|set)|Launch|Stream|Event)/.test(name));
  const names = [...served, ...withOwnStreams.map((name) => `${name}_spt`), ...otherFunctions];
  const files = {
    'library.c': readFileSync(packagePath('src', 'hip', 'library.c'), 'utf8'),
    'library-clocks.c': readFileSync(packagePath('src', 'hip', 'library-clocks.c'), 'utf8'),
    'functions.h': names.map((name) => `FORWARD(${name})\n`).join(''),
    'versions.map': SYMBOL_VERSIONS.map((version) => `hip_${version} {};\n`).join(''),
  };
  const cache = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'gcnsim');
  const library = join(
    cache,
    `hip-${createHash('sha256').update(JSON.stringify(files)).digest('hex').slice(0, 16)}.so`,
  );
  if (existsSync(library)) return library;

  const compiler = findCompiler();
  let folder: string;
  try {
    makeFolder(cache);
    folder = mkdtempSync(join(cache, 'build-'));
  } catch (cause) {
    throw new InputError(
      `Cannot write to ${cache} (${(cause as Error).message}). Set XDG_CACHE_HOME to a folder of yours.`,
      { cause },
    );
  }
  try {
    for (const [name, text] of Object.entries(files))
      writeAtomicallySync(join(folder, name), "the HIP library's source", text);
    const linking = ['-soname', LIBRARY_NAME, '--version-script', join(folder, 'versions.map')].flatMap((flag) => [
      '-Xlinker',
      flag,
    ]);
    const output = join(folder, LIBRARY_NAME);
    const { succeeded, stderr } = await runProgram(compiler, [
      '-shared',
      '-fPIC',
      '-pthread',
      ...linking,
      join(folder, 'library.c'),
      '-ldl',
      '-o',
      output,
    ]);
    if (!succeeded)
      throw new InputError(
        `${compiler} cannot build the HIP library. Check that its disk and TMPDIR have room, or set CC to another compiler.\n${stderr}`,
      );
    renameSync(output, library);
    return library;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
