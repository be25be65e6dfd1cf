import { createRequire } from 'node:module';
import type { Script } from 'node:vm';

// An `import` of one of Node's modules would also load all that it offers on demand.
const { existsSync, readFileSync } = process.getBuiltinModule('node:fs');
const vm = process.getBuiltinModule('node:vm');

/** What the bundle's one function takes. A script has neither `import.meta` nor `import()`. */
export const SCRIPT_PARAMETERS = 'module, require, __filename, importMeta, importModule';

/** Only the V8 that wrote a code cache can read it. Under any other, the script is compiled as usual. */
export const codeCacheOf = (file: string): string => `${file}.${process.versions.v8}.cache`;

export function compileScript(file: string): Script {
  const cache = codeCacheOf(file);
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  return new vm.Script(readFileSync(file, 'latin1'), { filename: file, cachedData });
}

/** Runs the command line to its end, as if it were the module that `meta` describes. */
export async function runScript(script: Script, meta: ImportMeta): Promise<void> {
  const module = { exports: { finished: undefined as Promise<void> | undefined } };
  const start = script.runInThisContext() as (...parameters: unknown[]) => void;
  start(module, createRequire(meta.url), meta.filename, meta, (name: string) => import(name));
  await module.exports.finished;
}
