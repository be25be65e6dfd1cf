import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { basename, delimiter, join, resolve } from 'node:path';
import { InputError } from '../base/errors.ts';

export interface ProgramResult {
  readonly succeeded: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

const MAX_OUTPUT_BYTES = 2 ** 28;

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function searchPath(): string[] {
  return (process.env.PATH ?? '').split(delimiter).filter((folder) => folder !== '');
}

/** Resolves a path, or looks a bare name up in `folders`. */
export function findProgram(name: string, folders: readonly string[] = searchPath()): string | undefined {
  const candidates = name === basename(name) ? folders.map((folder) => join(folder, name)) : [resolve(name)];
  return candidates.find(isExecutable);
}

/** Runs a program without a shell, so that its arguments stay text. */
export function runProgram(program: string, args: readonly string[]): Promise<ProgramResult> {
  return new Promise((resolveResult, reject) => {
    const child = execFile(program, args, { maxBuffer: MAX_OUTPUT_BYTES }, (error, stdout, stderr) => {
      if (typeof error?.code === 'string') reject(new InputError(`Cannot run ${program}: ${error.message}`));
      else resolveResult({ succeeded: !error, stdout, stderr });
    });
    child.stdin?.end();
  });
}
