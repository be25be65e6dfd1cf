// Node's module hooks for the tests. tsx would also do, but it gives every closure a `name` property as it is created,
// and that takes a fifth of the time of the tests that translate or model instructions.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { transform } from 'esbuild';

const ROOT = new URL('../../', import.meta.url);
const TESTS = new URL('test/', ROOT);
const tsconfigRaw = readFileSync(new URL('tsconfig.json', ROOT), 'utf8');
const { paths } = JSON.parse(tsconfigRaw.replaceAll(/^\s*\/\/.*/gm, '')).compilerOptions;

/** `gcnsim` and its entry points are the sources, and not dist/. */
export function resolve(specifier, context, next) {
  return next(Object.hasOwn(paths, specifier) ? new URL(paths[specifier][0], ROOT).href : specifier, context);
}

export async function load(url, context, next) {
  if (!/\.m?ts$/.test(new URL(url).pathname)) return next(url, context);
  const sourcefile = fileURLToPath(url);
  const { code } = await transform(readFileSync(sourcefile), {
    loader: 'ts',
    target: `node${process.versions.node}`,
    // tsconfig.json does not include the tests.
    tsconfigRaw: url.startsWith(TESTS.href) ? undefined : tsconfigRaw,
    sourcefile,
    sourcemap: 'inline',
    sourcesContent: false,
  });
  return { format: 'module', source: code, shortCircuit: true };
}
