import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { packagePath } from '../../src/base/package-root.ts';

const CLI = packagePath('dist', 'cli.js');
const SOURCE_FOLDERS = ['src', 'components', 'samples'];
const SETTINGS = ['package.json', 'package-lock.json', 'tsconfig.json'];

/** The bundler writes cli.js last. Folders count too, since they change when a file is removed. */
function bundleIsCurrent() {
  const bundledMs = statSync(CLI, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const sources = SOURCE_FOLDERS.flatMap((folder) =>
    ['', ...readdirSync(packagePath(folder), { recursive: true, encoding: 'utf8' })].map((name) => `${folder}/${name}`),
  );
  return [...SETTINGS, ...sources].every((name) => statSync(packagePath(name)).ctimeMs < bundledMs);
}

let bundled = false;

/** The built command line, bundled afresh if a source has changed. It starts much faster than the sources do. */
export function cliPath() {
  if (!bundled && !bundleIsCurrent())
    execFileSync(process.execPath, ['--import', 'tsx', 'src/packaging/build.ts'], { cwd: packagePath() });
  bundled = true;
  return CLI;
}

/** Runs `gcnsim ARGS` to its end. */
export function gcnsim(args: string[], options: { cwd?: string; env?: NodeJS.ProcessEnv } = {}) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [cliPath(), ...args], {
    encoding: 'utf8',
    timeout: 50_000,
    killSignal: 'SIGKILL',
    maxBuffer: 1 << 28,
    ...options,
  });
  return { status, stdout, stderr };
}

export function startGcnsim(args: string[], options: { cwd?: string; env?: NodeJS.ProcessEnv } = {}) {
  return spawn(process.execPath, [cliPath(), ...args], options);
}
