import { existsSync, lstatSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { withDependencies } from '../../assembly/config/plugin-files.ts';
import { OutputError } from '../../base/errors.ts';
import { describeWriteFailure } from '../../base/output-file.ts';
import type { SweepFolder } from '../sweep-folder.ts';
import { fingerprint } from './fingerprints.ts';

export interface PluginSnapshot {
  readonly fingerprint: string;
  /** In place of the config's plugins. */
  readonly plugins: readonly string[];
}

function ancestorsOf(path: string): string[] {
  return dirname(path) === path ? [] : [dirname(path), ...ancestorsOf(dirname(path))];
}

/** Copies plugins into the sweep's folder, where an edit does not reach the runs that have yet to start. */
export function snapshotPlugins(plugins: readonly string[], folder: SweepFolder): PluginSnapshot {
  if (plugins.length === 0) return { fingerprint: '', plugins };
  const files = new Map(withDependencies(plugins).map((file) => [file, readFileSync(file)]));
  const paths = [...files.keys()];
  const common = ancestorsOf(paths[0]).find((ancestor) => paths.every((path) => path.startsWith(join(ancestor, sep))))!;
  const hash = fingerprint([...files].map(([path, contents]) => [relative(common, path), fingerprint(contents)]));
  const copyOf = (path: string): string => folder.path('snapshot', hash, relative(common, path));
  for (const [path, contents] of files) folder.write(copyOf(path), 'the snapshot of a plugin', contents);

  // The packages that they import stay where they are installed.
  for (const plugin of plugins) {
    const installed = ancestorsOf(plugin)
      .map((ancestor) => join(ancestor, 'node_modules'))
      .find(existsSync);
    if (!installed) continue;
    const link = installed.startsWith(join(common, sep))
      ? copyOf(installed)
      : folder.path('snapshot', hash, 'node_modules');
    try {
      if (!lstatSync(link, { throwIfNoEntry: false })) symlinkSync(installed, link);
    } catch (cause) {
      throw new OutputError(describeWriteFailure(link, "the link to a plugin's packages", cause), { cause });
    }
  }
  return { fingerprint: hash, plugins: plugins.map(copyOf) };
}
