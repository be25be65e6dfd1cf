// Whatever a plugin is handed can be destructured and spread. That costs a little for each object, so only what
// reaches a plugin is prepared for it, and a run without plugins pays nothing.
import type { Observable } from 'rxjs';
import type { ConfigView, Context } from '../../declaration/context.ts';
import type { Emitter } from '../../declaration/event.ts';
import type { Clock } from '../../engine/clock.ts';
import { mergeFeeds } from '../../engine/feed.ts';
import type { Message } from '../../engine/message.ts';
import type { Port } from '../../engine/port.ts';
import { deepFreeze, makeDetachable, readOnlyView, standIn } from '../../engine/views.ts';
import type { Page, PageEditor, PageTables } from '../../protocol/translation/page.ts';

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

/** Leaves out the registry and the rest, and freezes what the executor reads too. */
export function configViewOf(config: ConfigView): ConfigView {
  const { target, gpus, seed, instructions, computeUnitsByDie } = config;
  return deepFreeze({
    target,
    gpus,
    seed,
    instructions: [...instructions],
    computeUnitsByDie: [...computeUnitsByDie],
    ...readOnlyView(config, ['parametersOf', 'countOf', 'namesOf', 'useOf']),
  });
}

const CLOCK_MEMBERS = ['frequencyHz', 'periodPs', 'nowPs', 'cycle', 'timeOf', 'cycleAt', 'cyclesIn'] as const;
const clockViews = new WeakMap<Clock, Clock>();

/** Components of one frequency share a clock, so none may change it. */
export function clockViewOf(clock: Clock): Clock {
  if (!clockViews.has(clock)) clockViews.set(clock, readOnlyView(clock, CLOCK_MEMBERS) as Clock);
  return clockViews.get(clock)!;
}

/** The context of a plugin's policy, or the part of it that components and services have too. */
export function preparedContext<Given extends Context & { services: Values; statistics?: Values }>(
  given: Given,
): Given {
  const { location, clock, random, timer, pipeline, observe, services, statistics } = given;
  const prepared: Omit<Context, 'config'> = {
    location: readOnlyView(location, ['name', 'path', 'index', 'count', 'gpu', 'indexOf']),
    clock: clockViewOf(clock),
    random: makeDetachable(random),
    timer: (callback, options) => makeDetachable(timer(callback, options)),
    pipeline: (callback) => makeDetachable(pipeline(callback)),
    observe: (kind, component) => makeDetachable(observe(kind, component)),
  };
  return {
    ...given,
    ...prepared,
    services: prepareServices(services),
    // Statistics are cloned after a warm-up, which a bound method would prevent.
    ...(statistics && { statistics: mapValues(statistics, (statistic) => standIn(statistic as object)) }),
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
    makeDetachable(connection, only('peer', 'canSend', 'send', 'ask', 'askInBrief', 'hold', 'release'));
  const answerAtOnce = port.answerAtOnce.bind(port);
  port.answerAtOnce = (answers): void =>
    answerAtOnce({
      answer: (request, cycle) => answers.answer(makeDetachable(request), cycle),
      replyTo: (request) => answers.replyTo(request),
    });
  // These two throw unless there is exactly one connection.
  const isSingle = port.connections.length === 1;
  makeDetachable(port, (key) => isSingle || (key !== 'connection' && key !== 'canSend'));
}

/** Pages reach plugins by many ways, such as a fault. They all come from the page tables, and are prepared there. */
export function preparePageTables(pages: PageTables): void {
  const pageAt = pages.pageAt.bind(pages);
  const manage = pages.manage.bind(pages);
  const shootdowns = pages.shootdowns.bind(pages);
  pages.pageAt = (processId, address): Page => {
    const page = pageAt(processId, address);
    return Object.hasOwn(page, 'isOn') ? page : makeDetachable(page);
  };
  pages.manage = (driver): PageEditor => makeDetachable(manage(driver));
  pages.shootdowns = (gpu): Observable<Page> => makeDetachable(shootdowns(gpu));
  makeDetachable(pages.accesses);
}
