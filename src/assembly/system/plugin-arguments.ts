// Whatever a plugin is handed can be destructured and spread. That costs a little for each object, so only what
// reaches a plugin is prepared for it, and a run without plugins pays nothing.
import type { Observable } from 'rxjs';
import type { Context } from '../../declaration/context.ts';
import type { Emitter } from '../../declaration/event.ts';
import type { Service } from '../../declaration/service.ts';
import { detachableView, makeDetachable } from '../../engine/detachable.ts';
import { mergeFeeds } from '../../engine/feed.ts';
import type { Message } from '../../engine/message.ts';
import type { Port } from '../../engine/port.ts';
import { DeviceWorkService, type DeviceWork } from '../../protocol/kernel/device-work.ts';
import type { KernelLaunch, WorkGroup } from '../../protocol/kernel/launch.ts';
import { AllocationsService, type Allocations } from '../../protocol/memory/allocations.ts';
import { PageTablesService } from '../../protocol/translation/page-tables.ts';
import type { PageEditor, PageTables } from '../../protocol/translation/page.ts';

type Values = Readonly<Record<string, unknown>>;

function mapValues<From, To>(values: Readonly<Record<string, From>>, map: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(values).map(([key, value]) => [key, map(value)]));
}

function only(...keys: string[]): (key: string) => boolean {
  return (key) => keys.includes(key);
}

/** A service's getters are its own business, and may throw. */
function prepareServices(services: Values): Values {
  return mapValues(services, (service) => makeDetachable(service, (key) => !hasGetter(service as object, key)));
}

function hasGetter(object: object | null, key: string): boolean {
  const descriptor = object && Object.getOwnPropertyDescriptor(object, key);
  return descriptor ? 'get' in descriptor : object !== null && hasGetter(Reflect.getPrototypeOf(object), key);
}

/** The context of a plugin's policy, or the part of it that components and services have too. */
export function preparedContext<Given extends Context & { services: Values; statistics?: Values }>(
  given: Given,
): Given {
  const { clock, random, timer, pipeline, observe, services, statistics } = given;
  const prepared: Omit<Context, 'location' | 'config'> = {
    // Built-in components share the clock, and statistics are cloned after a warm-up.
    clock: detachableView(clock),
    random: makeDetachable(random),
    timer: (callback, options) => makeDetachable(timer(callback, options)),
    pipeline: (callback) => makeDetachable(pipeline(callback)),
    observe: (kind, component) => makeDetachable(observe(kind, component)),
  };
  return {
    ...given,
    ...prepared,
    services: prepareServices(services),
    ...(statistics && { statistics: mapValues(statistics, (statistic) => detachableView(statistic as object)) }),
  };
}

/** A feed replaces its `emit` whenever it gains a subscriber, and a plugin may have taken it out before. */
export function preparedEmitters(emitters: Readonly<Record<string, Emitter<unknown>>>): Record<string, unknown> {
  return mapValues(emitters, (feed) =>
    Object.defineProperties(makeDetachable(mergeFeeds([feed])), {
      emit: { enumerable: true, value: (detail: unknown) => feed.emit(detail) },
      observed: { enumerable: true, get: () => feed.observed },
    }),
  );
}

/** Prepares each message that arrives at a port, and the request that it answers. */
export function prepareMessagesOf(port: Port): void {
  const messages: Observable<Message & { request?: Message }> = mergeFeeds(
    [port.messages],
    (listener) =>
      (message: Message & { request?: Message }): void => {
        if (message.request !== undefined) makeDetachable(message.request);
        listener(makeDetachable(message));
      },
  );
  Object.defineProperty(port, 'messages', { enumerable: true, value: makeDetachable(messages) });
}

export function preparePort(port: Port): void {
  prepareMessagesOf(port);
  for (const observable of [port.space, port.sent]) makeDetachable(observable);
  for (const connection of port.connections)
    makeDetachable(connection, only('peer', 'canSend', 'send', 'hold', 'release'));
  // These two throw unless there is exactly one connection.
  const isSingle = port.connections.length === 1;
  makeDetachable(port, (key) => isSingle || (key !== 'connection' && key !== 'canSend'));
}

const isOfLaunch = only('aborted', 'waveCount');
const isOfWorkGroup = only('ended', 'run');
const isOfWave = only('next', 'issue');

function prepareLaunch(launch: KernelLaunch): void {
  const startWorkGroup = launch.startWorkGroup.bind(launch);
  makeDetachable(launch, isOfLaunch).startWorkGroup = (index, site): WorkGroup => {
    const group = startWorkGroup(index, site);
    for (const wave of group.waves) makeDetachable(wave, isOfWave);
    return makeDetachable(group, isOfWorkGroup);
  };
}

/**
 * Launches, waves, pages and buffers reach plugins by many ways, such as a request's origin. They all enter the system
 * through these services, and are prepared there.
 */
export function prepareWhatComesFrom({ name }: Service, value: unknown): void {
  if (name === DeviceWorkService.name) {
    const work = value as DeviceWork;
    const takePackets = work.takePackets.bind(work);
    work.takePackets = (handler): void =>
      takePackets((packet) => {
        if (packet.kind === 'dispatch') prepareLaunch(packet.launch);
        handler(packet);
      });
  } else if (name === AllocationsService.name) {
    const allocations = value as Allocations;
    const find = allocations.find.bind(allocations);
    allocations.find = (processId, address): ReturnType<typeof find> => makeDetachable(find(processId, address));
    makeDetachable(allocations.hostAccesses);
    makeDetachable(allocations.freed).subscribe((allocation) => makeDetachable(allocation));
  } else if (name === PageTablesService.name) {
    const pages = value as PageTables;
    const [pageAt, manage, shootdowns] = [
      pages.pageAt.bind(pages),
      pages.manage.bind(pages),
      pages.shootdowns.bind(pages),
    ];
    pages.pageAt = (processId, address): ReturnType<typeof pageAt> => {
      const page = pageAt(processId, address);
      return Object.hasOwn(page, 'isOn') ? page : makeDetachable(page);
    };
    pages.manage = (driver): PageEditor => makeDetachable(manage(driver));
    pages.shootdowns = (gpu): ReturnType<typeof shootdowns> => makeDetachable(shootdowns(gpu));
    makeDetachable(pages.accesses);
  }
}
