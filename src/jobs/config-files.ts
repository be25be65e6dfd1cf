import { builtInConfigNames, readLayers } from '../assembly/config/layers.ts';
import { withFilesRead } from '../base/input-file.ts';

export interface ConfigFiles {
  /** The config and those that it extends. */
  readonly layers: readonly string[];
  /** With the files that they import. */
  readonly plugins: readonly string[];
}

/** Runs no plugin. Leaves out gcnsim's own configs where one is given by name, which spares a short run their parsing. */
export async function findConfigFiles(config: string | undefined): Promise<ConfigFiles> {
  if (config === undefined || builtInConfigNames().includes(config)) return { layers: [], plugins: [] };
  const { result: layers, files } = withFilesRead(() => readLayers(config));
  const named = layers.flatMap(
    ({ folder, keys }) =>
      keys
        .get('plugins')
        ?.items()
        .map(({ text }) => ({ text, folder })) ?? [],
  );
  if (named.length === 0) return { layers: files, plugins: [] };
  const loader = new (await import('../assembly/config/plugins.ts')).ModuleLoader();
  const { withDependencies } = await import('../assembly/config/plugin-files.ts');
  return {
    layers: files,
    plugins: withDependencies(named.flatMap(({ text, folder }) => loader.locate(text, folder) ?? [])),
  };
}
