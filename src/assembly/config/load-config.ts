import type { Definition } from '../../declaration/component.ts';
import { bindingLayers, type Bindings } from './bindings.ts';
import { layerOf, overrideLayers, readLayers, withBases, type Overrides } from './layers.ts';
import { Registry } from './registry.ts';
import { ResolvedConfig } from './resolved-config.ts';
import { sourceOf } from './source.ts';

export { builtInConfigNames, type Overrides } from './layers.ts';
export type { ResolvedComponent, ResolvedConfig } from './resolved-config.ts';

/** The name of a built-in config, a file, or what such a file would hold. */
export type ConfigInput = string | Readonly<Record<string, unknown>>;

export interface LoadOptions {
  /** What the config can use without a plugin. */
  readonly builtIns: readonly Definition[];
  /** What plugins get when they import `gcnsim`. That lies in a higher layer, which must therefore pass it in. */
  readonly hostApi?: object;
  readonly set?: Overrides;
  readonly bindings?: Bindings;
}

export async function loadConfig(
  input: ConfigInput,
  { builtIns, hostApi, set = [], bindings = {} }: LoadOptions,
): Promise<ResolvedConfig> {
  const files = typeof input === 'string' ? readLayers(input) : withBases(layerOf(sourceOf(input, 'config')));
  const registry = new Registry(builtIns);
  const hasPlugins = files.some(({ keys }) => keys.get('plugins')?.items().length);
  const plugins = hasPlugins ? (await import('./plugins.ts')).loadPlugins(files, registry, hostApi) : [];
  const overrides = [...bindingLayers(bindings, files, registry), ...overrideLayers(set, files)];
  return new ResolvedConfig(files, overrides, registry, plugins);
}
