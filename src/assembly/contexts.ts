import type { Observable } from 'rxjs';
import type { Context } from '../declaration/context.ts';
import type { EventKind } from '../declaration/event.ts';
import type { PolicyContext } from '../declaration/policy.ts';
import { suggest } from '../declaration/suggest.ts';
import { makeDetachable } from '../engine/detachable.ts';
import type { Engine } from '../engine/engine.ts';
import { blame, InputError } from '../engine/errors.ts';
import { Feed, mergeFeeds } from '../engine/feed.ts';
import { Random } from '../engine/random.ts';
import { Pipeline, Timer, type Actor } from '../engine/timer.ts';
import type { Instance } from './hierarchy.ts';
import { Injector, type Provider } from './injector.ts';
import { preparedContext, prepareWhatComesFrom } from './plugin-arguments.ts';
import type { ResolvedConfig } from './resolved-config.ts';
import { StatisticsBook } from './statistics-book.ts';

type Method = (...values: unknown[]) => unknown;

/** Refuses what an async `create` returns: simulated time does not wait for it. */
export function synchronous<Result>(created: Result): Result {
  if (!(created instanceof Promise)) return created;
  created.catch(() => {});
  throw new TypeError('create cannot be async. Use timers for delays, and synchronous calls for files');
}

/** Makes a plugin's exceptions carry its own name, and not only that of the component that called it. */
function guard(behaviour: unknown, { engine, label }: Required<Actor>): unknown {
  const guarded =
    (method: Method): Method =>
    (...values) => {
      try {
        return method.apply(behaviour, values);
      } catch (error) {
        throw blame(error, label, engine.nowPs);
      }
    };
  if (typeof behaviour === 'function') return guarded(behaviour as Method);
  if (typeof behaviour !== 'object' || behaviour === null) throw new TypeError('create must return the policy');
  for (
    let holder: object | null = behaviour;
    holder && holder !== Object.prototype;
    holder = Reflect.getPrototypeOf(holder)
  ) {
    for (const [key, { value }] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
      const isOverridden = holder !== behaviour && Object.hasOwn(behaviour, key);
      if (typeof value === 'function' && key !== 'constructor' && !isOverridden)
        Reflect.set(behaviour, key, guarded(value));
    }
  }
  return behaviour;
}

/** Makes what components, policies and services are given. */
export class Contexts {
  readonly statistics: StatisticsBook;
  readonly injector: Injector;
  private readonly config: ResolvedConfig;
  private readonly engine: Engine;
  private readonly emitters: Map<Instance, Record<string, Feed<unknown>>> = new Map();

  constructor(config: ResolvedConfig, engine: Engine, providers: readonly Provider[]) {
    this.config = config;
    this.engine = engine;
    this.statistics = new StatisticsBook((component) => config.hierarchy.instancesOf(component));
    const { hasPlugins } = config.registry;
    this.injector = new Injector(providers, {
      contextOf: (scope, { name }, services) => {
        const context = { services, ...this.contextOf(scope, this.actorOf(scope, `${scope.path}.${name}`, 'service')) };
        return hasPlugins ? preparedContext(context) : context;
      },
      onCreated: (service, value): void => {
        if (hasPlugins) prepareWhatComesFrom(service, value);
      },
    });
  }

  actorOf(instance: Instance, path: string, what: string): Required<Actor> {
    const { config, engine } = this;
    const clock = engine.clock(config.components.get(instance.name)?.frequencyHz ?? config.clockHz);
    return { engine, clock, path, label: `${path} (${what})` };
  }

  contextOf(instance: Instance, actor: Required<Actor>): Context {
    return {
      location: instance,
      config: this.config,
      clock: actor.clock,
      random: new Random(this.config.seed, actor.path),
      timer: (callback, options) => new Timer(actor, callback, options),
      pipeline: (callback) => new Pipeline(actor, callback),
      observe: (kind, component = instance.name) => this.observe(kind, component, instance, actor),
    };
  }

  /** They exist before the component does, so the order in which components are created does not matter. */
  emittersOf(instance: Instance): Record<string, Feed<unknown>> {
    if (!this.emitters.has(instance)) {
      const keys = Object.keys(this.config.components.get(instance.name)!.definition.events ?? {});
      this.emitters.set(instance, Object.fromEntries(keys.map((key) => [key, new Feed()])));
    }
    return this.emitters.get(instance)!;
  }

  policyFactory(instance: Instance, slot: string): (setup: unknown) => unknown {
    const { definition, parameters } = this.config.components.get(instance.name)!.policies[slot];
    const plugin = this.config.registry.pluginOf(definition);
    const actor = this.actorOf(instance, `${instance.path}.${slot}`, this.config.registry.describe(definition));
    const plain = {
      parameters,
      statistics: this.statistics.open(definition.statistics, instance, slot),
      services: this.injector.resolve(definition.inject, instance),
      ...this.contextOf(instance, actor),
    } as PolicyContext;
    const context = plugin ? preparedContext(plain) : plain;
    return (setup) => {
      try {
        const behaviour = synchronous(definition.create(plugin ? makeDetachable(setup) : setup, context));
        return plugin ? guard(behaviour, actor) : behaviour;
      } catch (error) {
        throw blame(error, actor.label, this.engine.nowPs);
      }
    };
  }

  /** The policy of a component's first instance, for the simulator's own use. Undefined if the config has none. */
  createPolicy<Behaviour>(component: string, slot: string, setup?: unknown): Behaviour | undefined {
    const { components, hierarchy } = this.config;
    const [instance] = components.get(component)?.policies[slot] ? hierarchy.instancesOf(component) : [];
    return instance && (this.policyFactory(instance, slot)(setup) as Behaviour);
  }

  private observe<Detail>(
    kind: EventKind<Detail>,
    component: string,
    observer: Instance,
    actor: Required<Actor>,
  ): Observable<Detail> {
    const { components } = this.config;
    const keyIn = (name: string): string | undefined =>
      Object.entries(components.get(name)?.definition.events ?? {}).find(([, event]) => event.name === kind.name)?.[0];
    const key = keyIn(component);
    const instances = observer.nearest(component);
    if (key === undefined || instances.length === 0) {
      const emitters = [...components.keys()].filter((name) => keyIn(name) !== undefined);
      throw new InputError(
        `${actor.label} observes "${kind.name}" events, but no "${component}" emits them. ${suggest(component, emitters)}`,
      );
    }
    const feeds = instances.map((instance) => this.emittersOf(instance)[key] as Observable<Detail>);
    // An exception is the observer's, though it is thrown during an event of the emitter.
    return mergeFeeds(feeds, (listener) => guard(listener, actor) as typeof listener);
  }
}
