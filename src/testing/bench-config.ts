import { bindingLayers, type Bindings } from '../assembly/config/bindings.ts';
import { layerOf } from '../assembly/config/layers.ts';
import { Registry } from '../assembly/config/registry.ts';
import { ResolvedConfig } from '../assembly/config/resolved-config.ts';
import { sourceOf } from '../assembly/config/source.ts';
import { InputError } from '../base/errors.ts';
import { suggest } from '../base/suggest.ts';
import { builtIns } from '../built-ins.ts';
import { defineComponent, type ComponentDefinition, type Definition } from '../declaration/component.ts';
import { requester, responder, type PortDeclaration } from '../declaration/port.ts';
import type { Port } from '../engine/port.ts';
import type { NeighbourOptions } from './neighbour.ts';

type Settings = Readonly<Record<string, unknown>>;

export interface BenchLayout {
  /** What traces call the component. The default is its own name. */
  readonly name?: string;
  /** Its entry in a config: parameters, policies, `count` and `clock`. */
  readonly parameters?: Settings;
  /** By name. A string is short for `{ port }`. A port that needs a connection and has none gets a neighbour of its name. */
  readonly neighbours?: Readonly<Record<string, string | NeighbourOptions>>;
  /** Policies and components to use beside the built-in ones. */
  readonly plugins?: readonly Definition[];
  /** Policies and components to build in place of those that are named, by keys such as `cache.replacement`. */
  readonly bindings?: Bindings;
  /** More of a config: `seed`, `clock`, `target`, and real `components` with their `connections`. */
  readonly config?: Settings & {
    readonly components?: Readonly<Record<string, Settings>>;
    readonly connections?: readonly unknown[];
  };
}

const PLACE = 'bench';
const NEIGHBOUR_PORT = 'port';

function definitionOf(registry: Registry, name: string): ComponentDefinition {
  const definition = registry.components.get(name);
  if (definition) return definition;
  throw new InputError(`${PLACE}  no component named "${name}". ${suggest(name, registry.components.keys())}`);
}

/** The neighbours that were asked for, with whole port names, and one for each port that would be left unconnected. */
function completeNeighbours(
  name: string,
  mounted: ComponentDefinition,
  layout: BenchLayout,
): Map<string, NeighbourOptions> {
  const neighbours = new Map<string, NeighbourOptions>();
  for (const [neighbour, given] of Object.entries(layout.neighbours ?? {})) {
    const { port, ...rest } = typeof given === 'string' ? { port: given } : given;
    neighbours.set(neighbour, { ...rest, port: port === undefined || port.includes('.') ? port : `${name}.${port}` });
  }
  const stated = JSON.stringify([[...neighbours.values()].map(({ port }) => port), layout.config?.connections]);
  const connected: string[] = stated.replace(/\[[^\]"]*\]\./g, '.').match(/[\w-]+\.[\w-]+/g) ?? [];
  for (const [port, { optional }] of Object.entries(mounted.ports ?? {})) {
    if (!optional && !connected.includes(`${name}.${port}`)) neighbours.set(port, { port: `${name}.${port}` });
  }
  return neighbours;
}

/** The config of a bench, in which each neighbour is a component that hands its port to `onNeighbour`. */
export function benchConfig(
  component: string | ComponentDefinition,
  layout: BenchLayout,
  onNeighbour: (name: string, port: Port, options: NeighbourOptions) => void,
): { config: ResolvedConfig; name: string } {
  const registry = new Registry(builtIns);
  const plugins = [...(layout.plugins ?? []), ...(typeof component === 'string' ? [] : [component])];
  for (const plugin of plugins) registry.add(plugin, 'the test');
  const mounted = typeof component === 'string' ? definitionOf(registry, component) : component;
  const name = layout.name ?? mounted.name;
  const components: Record<string, Settings> = {
    [name]: { use: mounted.name, ...layout.parameters },
    ...layout.config?.components,
  };
  const connections = [...(layout.config?.connections ?? [])];

  const connect = (neighbour: string, path: string, capacity: number | undefined): PortDeclaration => {
    const [owner, port] = path.split('.');
    const ports = definitionOf(registry, (components[owner]?.use as string | undefined) ?? owner).ports ?? {};
    if (!ports[port])
      throw new InputError(`${PLACE}  ${owner} has no port "${port}". ${suggest(port, Object.keys(ports))}`);
    const { protocol, role } = ports[port];
    const own = `${neighbour}.${NEIGHBOUR_PORT}`;
    connections.push(role === 'requester' ? `${path} -> ${own}` : `${own} -> ${path}`);
    const declare = role === 'requester' ? responder : requester;
    return declare(protocol, `To ${path}.`, capacity === undefined ? { many: true } : { many: true, capacity });
  };

  for (const [neighbour, options] of completeNeighbours(name, mounted, layout)) {
    if (neighbour in components) throw new InputError(`${PLACE}  "${neighbour}" names a component and a neighbour`);
    const { port, capacity, count, standsFor, parameters } = options;
    const definition = defineComponent({
      name: `scripted ${neighbour}`,
      description: 'A neighbour on a test bench.',
      parameters: standsFor === undefined ? {} : definitionOf(registry, standsFor).parameters,
      ports: (port === undefined ? {} : { [NEIGHBOUR_PORT]: connect(neighbour, port, capacity) }) as Record<
        string,
        PortDeclaration
      >,
      create: ({ ports }) => (port === undefined ? undefined : onNeighbour(neighbour, ports[NEIGHBOUR_PORT], options)),
    });
    registry.add(definition);
    components[neighbour] = { use: definition.name, count, ...parameters };
  }
  const layer = layerOf(sourceOf({ target: 'gfx803', ...layout.config, components, connections }, PLACE));
  return {
    config: new ResolvedConfig([layer], bindingLayers(layout.bindings ?? {}, [layer], registry), registry),
    name,
  };
}
