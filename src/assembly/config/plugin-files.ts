import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { isFile } from '../../base/input-file.ts';
import { ModuleLoader } from './plugins.ts';

const CODE_FILE = /\.[cm]?[jt]s$/;
/** Imports, and the data files that a plugin finds beside itself. */
const RELATIVE_PATH = /(['"`])(\.\.?\/[^'"`\n]+)\1/g;

/** The plugins, and every file that they name by a relative path. */
export function withDependencies(plugins: readonly string[]): string[] {
  const loader = new ModuleLoader();
  const files = new Set(plugins.filter(isFile));
  for (const file of files) {
    if (!CODE_FILE.test(file)) continue;
    for (const [, , path] of readFileSync(file, 'utf8').matchAll(RELATIVE_PATH)) {
      const exact = resolve(dirname(file), path);
      const found = isFile(exact) ? exact : loader.locate(path, dirname(file));
      if (found && isFile(found)) files.add(found);
    }
  }
  return [...files];
}
