import type { ComponentContext, ComponentHooks } from '../../declaration/component.ts';
import type { PolicyContext } from '../../declaration/policy.ts';
import { blame } from '../../engine/blame.ts';
import { makeDetachable } from '../../engine/views.ts';
import type { Port } from '../../engine/port.ts';
import type { Actor } from '../../engine/timer.ts';
import { TranslationProtocol } from '../../protocol/translation/translation.ts';
import type { Instance } from '../config/hierarchy.ts';
import type { Registry } from '../config/registry.ts';
import type { ResolvedComponent } from '../config/resolved-config.ts';
import type { ResolvedPolicy } from '../config/values.ts';
import type { Contexts } from './contexts.ts';
import { guard } from './guard.ts';
import type { Injector } from './injector.ts';
import { preparedContext, preparedEmitters, prepareMessagesOf, preparePort } from './plugin-arguments.ts';
import type { StatisticsBook } from './statistics-book.ts';

/** Where one instance of a component is to be built. */
export interface Site {
  readonly instance: Instance;
  readonly actor: Required<Actor>;
  readonly ports: Readonly<Record<string, Port>>;
}

export type ComponentFactory = (site: Site) => ComponentHooks | void;
export type PolicyFactory = (instance: Instance) => (setup: unknown) => unknown;

/** Refuses what an async `create` returns: simulated time does not wait for it. */
function synchronous<Result>(created: Result): Result {
  if (!(created instanceof Promise)) return created;
  created.catch(() => {});
  throw new TypeError('create cannot be async. Use timers for delays, and synchronous calls for files');
}

/** Turns a definition into a function that creates its instances, each with what it has declared. */
export class Factories {
  constructor(
    private readonly registry: Registry,
    private readonly contexts: Contexts,
    private readonly statistics: StatisticsBook,
    private readonly injector: Injector,
  ) {}

  /** `policies` are in the order of the entry's. */
  component(entry: ResolvedComponent, policies: readonly PolicyFactory[]): ComponentFactory {
    const { contexts, statistics, injector } = this;
    const { definition, instanceParameters } = entry;
    const slots = Object.keys(entry.policies);
    const isPlugin = this.registry.pluginOf(definition) !== undefined;
    const hasPluginPolicy = slots.some((slot) => this.registry.pluginOf(entry.policies[slot].definition));
    return ({ instance, actor, ports }) => {
      const context = {
        ports,
        parameters: instanceParameters[instance.index],
        statistics: statistics.open(definition.statistics, instance),
        services: injector.resolve(definition.inject, instance),
        events: contexts.emittersOf(instance),
        policies: Object.fromEntries(slots.map((slot, index) => [slot, policies[index](instance)])),
        // Last, since V8 gives each object that starts with a spread a hidden class of its own.
        ...contexts.contextOf(instance, actor),
      } as ComponentContext;
      if (isPlugin) {
        for (const port of Object.values(ports)) preparePort(port);
        const prepared = { ...preparedContext(context), events: preparedEmitters(context.events) };
        return synchronous(definition.create(prepared as ComponentContext));
      }
      // Requests for translations are the only messages that policies get to see.
      if (hasPluginPolicy) {
        for (const port of Object.values(ports)) if (port.protocol === TranslationProtocol) prepareMessagesOf(port);
      }
      return definition.create(context);
    };
  }

  policy(slot: string, { definition, parameters }: ResolvedPolicy): PolicyFactory {
    const { registry, contexts, statistics, injector } = this;
    const plugin = registry.pluginOf(definition);
    return (instance) => {
      const actor = contexts.actorOf(instance, `${instance.path}.${slot}`, registry.describe(definition));
      const plain = {
        parameters,
        statistics: statistics.open(definition.statistics, instance, slot),
        services: injector.resolve(definition.inject, instance),
        ...contexts.contextOf(instance, actor),
      } as PolicyContext;
      const context = plugin ? preparedContext(plain) : plain;
      return (setup) => {
        try {
          const behaviour = synchronous(definition.create(plugin ? makeDetachable(setup) : setup, context));
          return plugin ? guard(behaviour, actor) : behaviour;
        } catch (error) {
          throw blame(error, actor.label, actor.engine.nowPs);
        }
      };
    };
  }
}
