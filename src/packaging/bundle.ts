import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { basename } from 'node:path';
import { build, type BuildOptions } from 'esbuild';
import { builtInConfigNames } from '../assembly/config/layers.ts';
import { parsedFormOf, parsedPathOf } from '../assembly/config/parsed-configs.ts';
import { writeAtomicallySync } from '../base/output-file.ts';
import { packagePath } from '../base/package-root.ts';
import { SCRIPT_PARAMETERS, codeCacheOf } from './cached-script.ts';
import { inlineConstants } from './inline-constants.ts';

const common = {
  absWorkingDir: packagePath(),
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  sourcesContent: false,
  // Modules are named by their paths, which must not lead out of the package if node_modules is a link.
  preserveSymlinks: true,
  // Inlines constants across modules, and keeps the names that profiles and stack traces show.
  minifySyntax: true,
  minifyWhitespace: true,
  plugins: [inlineConstants],
  // Node prints the whole line of an uncaught error.
  lineLimit: 1000,
  // jiti finds its compiler beside its own file, and chai and mocha must be the user's copies. Vega is too large to
  // gain from bundling, and most runs never load the last three.
  external: ['jiti', 'chai', 'mocha', 'vega', 'vega-lite', 'protobufjs', 'zstddec', 'csv-stringify'],
  // Under Node these two resolve to CommonJS builds, from which unused code cannot be dropped.
  alias: { rxjs: './node_modules/rxjs/dist/esm/index.js', yaml: './node_modules/yaml/browser/index.js' },
  logLevel: 'warning',
} satisfies BuildOptions;

/** Bundles the three entry points and the command line into dist/. */
export async function bundle(): Promise<void> {
  const [script] = await Promise.all([bundleCommandLine(), bundleEntryPoints()]);
  for (const name of builtInConfigNames()) {
    const file = packagePath('configs', `${name}.yaml`);
    writeAtomicallySync(parsedPathOf(file), 'a parsed config', parsedFormOf(file));
  }
  await build({ ...common, entryPoints: ['src/packaging/write-code-cache.ts'] });
  if (!existsSync(codeCacheOf(script))) {
    const args = [packagePath('dist', 'write-code-cache.js'), script, codeCacheOf(script)];
    const { status, stderr } = spawnSync(process.execPath, args, { cwd: packagePath(), encoding: 'utf8' });
    if (status !== 0) throw new Error(`The bundled command line fails:\n${stderr}`);
  }
  await build({
    ...common,
    entryPoints: { cli: 'src/packaging/launcher.ts' },
    define: { SCRIPT_NAME: JSON.stringify(basename(script)) },
  });
}

/** They share chunks, so they see the same classes, and what is behind an `import()` costs nothing until it is used. */
async function bundleEntryPoints(): Promise<void> {
  await build({
    ...common,
    entryPoints: {
      index: 'src/index.ts',
      component: 'src/component.ts',
      testing: 'src/testing.ts',
      worker: 'src/worker.ts',
    },
    splitting: true,
    sourcemap: true,
    // The CommonJS libraries that remain require Node's own modules, and one reads its own path.
    banner: {
      js: "import { createRequire as createBundleRequire } from 'node:module'; const require = createBundleRequire(import.meta.url);",
    },
    define: { __filename: 'import.meta.filename' },
  });
}

/** One script, since Node keeps no code cache for modules. Returns its path. */
async function bundleCommandLine(): Promise<string> {
  const { outputFiles } = await build({
    ...common,
    entryPoints: ['src/cli/main.ts'],
    entryNames: 'cli-[hash]',
    format: 'cjs',
    banner: { js: `(function (${SCRIPT_PARAMETERS}) {` },
    footer: { js: '})' },
    define: { 'import.meta': 'importMeta' },
    write: false,
  });
  const [{ path, text }] = outputFiles;
  mkdirSync(packagePath('dist'), { recursive: true });
  // One character outside ASCII would make V8 decode the whole script, and keep it at two bytes a character.
  const ascii = text.replaceAll(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  writeAtomicallySync(path, 'the bundle', ascii.replaceAll(/\bimport\((?=\s*")/g, 'importModule('));
  return path;
}
