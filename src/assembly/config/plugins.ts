import { rmdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createJiti, type Jiti, type ModuleCache } from 'jiti';
import { InputError } from '../../base/errors.ts';
import { readRegularFile } from '../../base/input-file.ts';
import { makeTemporaryFolder } from '../../base/output-file.ts';
import { packagePath } from '../../base/package-root.ts';
import * as componentApi from '../../component.ts';
import type { Definition } from '../../declaration/component.ts';
import type { InstructionDefinition } from '../../isa/extension.ts';
import type { Layer } from './layers.ts';
import type { Registry } from './registry.ts';
import type { SourceValue } from './source.ts';

/** Libraries that a plugin may import without installing them. */
const LENT_LIBRARIES = ['rxjs', 'zod'];

/** jiti caches its translations there, and would try for ever to make its folder in a place such as /proc. */
function hasTemporaryFolder(): boolean {
  try {
    rmdirSync(makeTemporaryFolder());
    return true;
  } catch {
    return false;
  }
}

/** Runs users' .ts and .js files, giving them the copy of gcnsim that is running, whatever is installed beside them. */
export class ModuleLoader {
  private jiti: Jiti;
  /** Not Node's own cache, so that two simulations share no state and an edited plugin is read again. */
  private cache: ModuleCache = {};

  /** `modules` can be imported as well. */
  constructor(modules: Readonly<Record<string, unknown>> = {}) {
    const { resolve: locate } = createRequire(packagePath('package.json'));
    this.jiti = createJiti(packagePath('package.json'), {
      alias: Object.fromEntries(LENT_LIBRARIES.map((name) => [name, dirname(locate(`${name}/package.json`))])),
      virtualModules: { 'gcnsim/component': componentApi, ...modules },
      moduleCache: false,
      fsCache: hasTemporaryFolder(),
      interopDefault: false,
    });
  }

  /** The file of a path or a package, as seen from a folder. */
  locate(name: string, folder: string): string | undefined {
    const options = { try: true, parentURL: resolve(folder, 'config.yaml') } as const;
    const url =
      this.jiti.esmResolve(resolve(folder, name.replaceAll('\\', '/')), options) ?? this.jiti.esmResolve(name, options);
    return url?.startsWith('file:') ? fileURLToPath(url) : undefined;
  }

  /** Synchronous, since jiti hands asynchronous imports of JavaScript to Node, which knows nothing of the above. */
  load(filename: string): unknown {
    const { cache, jiti } = this;
    try {
      return (
        cache[filename]?.exports ??
        jiti.evalModule(readRegularFile(filename).toString(), { filename, cache, forceTranspile: true })
      );
    } catch (error) {
      const isDiskFull = /^(ENOSPC|EDQUOT|EFBIG)$/.test((error as NodeJS.ErrnoException | null)?.code ?? '');
      if (!isDiskFull || !jiti.options.fsCache) throw error;
      // A plugin can do without the cache of its translation.
      this.jiti = createJiti(packagePath('package.json'), { ...jiti.options, fsCache: false });
      this.cache = {};
      return this.load(filename);
    }
  }
}

type Exported = Definition | InstructionDefinition;

function isDefinition(value: unknown): value is Exported {
  const defines = (value as Partial<Exported> | null | undefined)?.defines;
  return defines === 'component' || defines === 'policy' || defines === 'instruction';
}

export function explainLoadFailure(error: unknown, file: string): string {
  if (!(error instanceof Error)) return String(error);
  if (/await is only valid/.test(error.message))
    return 'a plugin cannot use await outside a function. Use readFileSync and its like';
  const message = error.message.split('\nRequire stack')[0].replace(/\s+/g, ' ').trim();
  const line = error.stack?.split(`${file}:`)[1]?.match(/^\d+/)?.[0];
  return line === undefined || message.includes(file) ? message : `${message} (line ${line})`;
}

function definitionsOf(file: string, source: SourceValue, loader: ModuleLoader): Exported[] {
  let exported: unknown;
  try {
    exported = loader.load(file);
  } catch (error) {
    source.fail(`${source.text} failed to load: ${explainLoadFailure(error, file)}`);
  }
  const definitions = [exported, ...Object.values(exported ?? {})].flat().filter(isDefinition);
  if (definitions.length > 0) return definitions;
  return source.fail(`${source.text} exports no component or policy. Write \`export default definePolicy(...)\``);
}

/** Registers what the layers' plugins export, and returns their files. */
export function loadPlugins(layers: readonly Layer[], registry: Registry, hostApi?: object): string[] {
  const loader = new ModuleLoader(hostApi && { gcnsim: hostApi });
  const files = new Set<string>();
  for (const { folder, keys } of layers) {
    for (const source of keys.get('plugins')?.items() ?? []) {
      const file =
        loader.locate(source.text, folder) ??
        source.fail(`"${source.text}" is neither a file in ${resolve(folder)} nor a package installed there`);
      files.add(file);
      for (const definition of definitionsOf(file, source, loader)) {
        try {
          if (definition.defines === 'instruction') registry.addInstruction(definition, source.text);
          else registry.add(definition, source.text);
        } catch (error) {
          throw error instanceof InputError ? source.fail(error.message) : error;
        }
      }
    }
  }
  return [...files];
}
