import * as chai from 'chai';
import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { explainLoadFailure, ModuleLoader } from '../../assembly/config/plugins.ts';
import { InputError } from '../../base/errors.ts';
import * as hostApi from '../../index.ts';
import * as testingApi from '../../testing.ts';

const TEST_FILE = /\.test\.[cm]?[jt]s$/;
const TIMEOUT_MS = 120_000;

function testFilesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory())
      return entry.name === 'node_modules' || entry.name.startsWith('.') ? [] : testFilesIn(path);
    return TEST_FILE.test(entry.name) ? path : [];
  });
}

function testFilesOf(path: string): string[] {
  const status = statSync(path, { throwIfNoEntry: false });
  if (!status) throw new InputError(`There is no file or folder ${path}.`);
  const files = status.isDirectory() ? testFilesIn(path).toSorted() : [path];
  if (files.length === 0) throw new InputError(`${path} has no test. Name the files NAME.test.ts or NAME.test.js.`);
  return files;
}

/** Runs mocha tests that import chai and gcnsim, none of which need be installed beside them. Returns the failures. */
export async function runTests(paths: readonly string[]): Promise<number> {
  // The command line is bundled as a script, where only `import()` reaches the default export of a module.
  const { default: Mocha } = await import('mocha');
  const mocha = new Mocha({ timeout: TIMEOUT_MS, failZero: true });
  const loader = new ModuleLoader({ chai, mocha: Mocha, gcnsim: hostApi, 'gcnsim/testing': testingApi });
  for (const file of paths.flatMap(testFilesOf)) {
    mocha.suite.emit(Mocha.Suite.constants.EVENT_FILE_PRE_REQUIRE, globalThis, resolve(file), mocha);
    try {
      loader.load(resolve(file));
    } catch (cause) {
      throw new InputError(`${file} failed to load: ${explainLoadFailure(cause, resolve(file))}`, { cause });
    }
  }
  return new Promise((resolveFailures) => mocha.run(resolveFailures));
}
