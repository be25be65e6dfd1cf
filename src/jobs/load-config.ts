import { loadConfig, type Overrides, type ResolvedConfig } from '../assembly/config/load-config.ts';
import { builtIns } from '../built-ins.ts';
import * as hostApi from '../index.ts';

/** A config as a simulation would load it, with nothing built. */
export function loadWithBuiltIns(name: string, set?: Overrides): Promise<ResolvedConfig> {
  return loadConfig(name, { builtIns, hostApi, set });
}
