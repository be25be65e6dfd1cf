import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { packagePath } from '../../base/package-root.ts';
import { suggest } from '../../base/suggest.ts';
import { checkFormatVersion } from './format-version.ts';
import { readConfigSource } from './parsed-configs.ts';
import { parseSource, sourceOf, type SourceValue } from './source.ts';

export const CONFIG_FORMAT_VERSION = 1;
const MAX_LAYERS = 64;

const SETTING_KEYS = ['target', 'gpus', 'seed', 'clock', 'memory', 'host'];
const FILE_KEYS = ['$schema', 'formatVersion', 'name', 'description', 'extends', 'plugins', ...SETTING_KEYS];
const GRAPH_KEYS = ['groups', 'components', 'connections', 'disconnect'];

/** One file or override. Later layers win. */
export interface Layer {
  readonly source: SourceValue;
  readonly keys: ReadonlyMap<string, SourceValue>;
  /** What its paths are relative to. */
  readonly folder: string;
}

/** `KEY=VALUE` texts, as `--set` takes them, or keys with values. */
export type Overrides = readonly string[] | Readonly<Record<string, unknown>>;

export function builtInConfigNames(): string[] {
  return readdirSync(packagePath('configs'))
    .filter((file) => file.endsWith('.yaml'))
    .map((file) => basename(file, '.yaml'))
    .toSorted();
}

export function layerOf(source: SourceValue, folder: string = '.'): Layer {
  if (source.isBlank) source.fail('the config is empty. Start it with a line such as extends: r9nano');
  checkFormatVersion(source, CONFIG_FORMAT_VERSION);
  return { source, keys: source.entries([...FILE_KEYS, ...GRAPH_KEYS]), folder };
}

function locate(name: string, folder: string, namedAt?: SourceValue): string {
  const written = name.replaceAll('\\', '/');
  const path = isAbsolute(written) ? written : join(folder, written);
  const isBare = /^[\w-]+$/.test(name);
  if (isBare && builtInConfigNames().includes(name)) return packagePath('configs', `${name}.yaml`);
  if (existsSync(path)) return path;
  const message = isBare
    ? `no built-in config or file named "${name}". ${suggest(name, builtInConfigNames())}`
    : `there is no config file ${path}`;
  if (namedAt) namedAt.fail(message);
  throw new InputError(message[0].toUpperCase() + message.slice(1));
}

/** A layer with all that it extends, the base first. */
export function withBases(top: Layer, topFile?: string): Layer[] {
  const layers = [top];
  const files = topFile ? [topFile] : [];
  for (let base = top.keys.get('extends'); base; base = layers[0].keys.get('extends')) {
    if (base.isBlank) base.fail('needs the name of a built-in config, or a file');
    const file = locate(base.text, layers[0].folder, base);
    const isCycle = files.some((earlier) => realpathSync(earlier) === realpathSync(file));
    files.push(file);
    if (isCycle) base.fail(`these configs extend each other in a cycle: ${files.join(' -> ')}`);
    if (files.length > MAX_LAYERS) base.fail(`a chain of configs can be at most ${MAX_LAYERS} long`);
    layers.unshift(layerOf(readConfigSource(file), dirname(file)));
  }
  return layers;
}

export function readLayers(nameOrFile: string): Layer[] {
  const file = locate(nameOrFile, '.');
  return withBases(layerOf(readConfigSource(file), dirname(file)), file);
}

function parseOverride(text: string): [string, SourceValue] {
  const [, key, value] = /^([^=]*)=(.*)$/s.exec(text) ?? [];
  if (!key?.trim() || !value.trim()) throw new InputError(`--set ${text}  expected KEY=VALUE, as in cu.count=16`);
  return [key.trim(), parseSource(value, '--set', { label: key.trim(), lines: false })];
}

/** Each override as a layer of its own, on top of `layers`. */
export function overrideLayers(overrides: Overrides, layers: readonly Layer[], place: string = '--set'): Layer[] {
  const pairs: [string, SourceValue][] = Array.isArray(overrides)
    ? overrides.map(parseOverride)
    : Object.entries(overrides).map(([key, value]) => [key, sourceOf(value, place, key)]);
  const namesIn = (section: string): string[] =>
    layers.flatMap(({ keys }) => [...(keys.get(section)?.entries().keys() ?? [])]);
  const [components, groups] = [namesIn('components'), namesIn('groups')];

  return pairs.map(([key, value]) => {
    const path = key.split('.');
    const [head] = path;
    if (path.length > 1 || !SETTING_KEYS.includes(head)) {
      if (components.includes(head)) path.unshift('components');
      else if (groups.includes(head)) path.unshift('groups');
    }
    if (![...SETTING_KEYS, ...GRAPH_KEYS].includes(path[0])) {
      value.fail(
        `no component or setting named "${head}". ${suggest(head, [...components, ...groups, ...SETTING_KEYS])}`,
      );
    }
    return layerOf(
      sourceOf(
        path.reduceRight<unknown>((inner, step) => ({ [step]: inner }), value),
        value.place,
      ),
    );
  });
}
