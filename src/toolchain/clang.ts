import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { findProgram, runProgram, searchPath } from './programs.ts';

export interface Clang {
  readonly path: string;
  readonly majorVersion: number;
  /** The first line of `clang --version`. */
  readonly versionText: string;
}

export const INSTALL_CLANG =
  'Install clang, lld and llvm 19 (Debian, Ubuntu: apt install clang-19 lld-19 llvm-19), ' +
  'or set GCNSIM_CLANG to the path of a clang.';

/** The tested release first. A plain `clang` is often a build without the AMDGPU back end, so it comes later. */
const USUAL_NAMES = [19, 20, 21, 22, 18, 17].map((major) => `clang-${major}`).concat('clang', 'clang-16', 'clang-15');

const described = new Map<string, Promise<Clang>>();

async function describe(path: string): Promise<Clang> {
  const { stdout } = await runProgram(path, ['--version']);
  const match = /^.*clang version (\d+).*$/m.exec(stdout);
  if (!match) throw new InputError(`${path} is not clang: its --version does not say so. ${INSTALL_CLANG}`);
  return { path, majorVersion: Number(match[1]), versionText: match[0] };
}

function locate(name: string | undefined): string {
  if (name) {
    const path = findProgram(name);
    if (!path) throw new InputError(`Cannot find the compiler "${name}". ${INSTALL_CLANG}`);
    return path;
  }
  const folders = [...searchPath(), join(process.env.ROCM_PATH ?? '/opt/rocm', 'llvm', 'bin')];
  for (const usualName of USUAL_NAMES) {
    const path = findProgram(usualName, folders);
    if (path) return path;
  }
  throw new InputError(`Compiling a kernel needs clang, and there is none on PATH. ${INSTALL_CLANG}`);
}

/** The clang called `name`, else the one in GCNSIM_CLANG, else the most suitable one on PATH. */
export async function findClang(name: string | undefined = process.env.GCNSIM_CLANG): Promise<Clang> {
  const path = locate(name);
  const clang = described.get(path) ?? describe(path);
  described.set(path, clang);
  return clang;
}

/** An LLVM tool of the same release as `clang`, since bitcode does not load in older releases. */
export function findLlvmTool(clang: Clang, name: string, purpose: string): string {
  const path = findProgram(name, [dirname(realpathSync(clang.path))]) ?? findProgram(`${name}-${clang.majorVersion}`);
  if (path) return path;
  throw new InputError(
    `${purpose} needs LLVM's "${name}" of the same release as ${clang.path}. ` +
      `Install it (Debian, Ubuntu: apt install llvm-${clang.majorVersion}).`,
  );
}
