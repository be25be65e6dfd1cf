import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// By the package's own name, since the sources and the bundle lie at different depths.
const packageRoot = dirname(createRequire(import.meta.url).resolve('gcnsim/package.json'));

/** The path of something that ships with gcnsim, such as `packagePath('configs', 'r9nano.yaml')`. */
export function packagePath(...segments: string[]): string {
  return join(packageRoot, ...segments);
}
