import { Engine } from '../engine/engine.ts';
import { Contexts } from './contexts.ts';
import type { Provider } from './injector.ts';
import type { ResolvedConfig } from './resolved-config.ts';

/** A component's policy without the component, as occupancy needs. Undefined if the config has no such policy. */
export function createPolicy<Behaviour>(
  config: ResolvedConfig,
  component: string,
  slot: string,
  setup?: unknown,
  services: readonly Provider[] = [],
): Behaviour | undefined {
  return new Contexts(config, new Engine(), services).createPolicy(component, slot, setup);
}
