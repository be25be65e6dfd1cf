// Components with a protocol of their own, for tests of the engine and of configs that depend on no GPU.
import {
  defineComponent,
  defineEvent,
  definePolicy,
  definePolicyKind,
  defineProtocol,
  Message,
  Outbox,
  parameter,
  policy,
  requester,
  responder,
  statistic,
} from 'gcnsim/component';
import * as hostApi from '../../src/index.ts';
import { loadConfig } from '../../src/assembly/config/load-config.ts';
import { System } from '../../src/assembly/system/system.ts';

export class Ping extends Message {
  readonly type = 'Ping';

  constructor(
    readonly fields = {},
    cause?: Message,
  ) {
    super(cause);
  }

  override describe() {
    return this.fields;
  }
}

export class Pong extends Message {
  readonly type = 'Pong';
}

export const PingProtocol = defineProtocol<Ping, Pong>({ name: 'ping', description: 'Pings.' });
export const Pinged = defineEvent<number>({ name: 'pinged', description: 'A ping arrived at this cycle.' });
export const DelayPolicy = definePolicyKind<{ cycles(): number }>({ name: 'delay', description: 'Delays a pong.' });

const client = defineComponent({
  name: 'client',
  description: 'Pings each server at the start.',
  parameters: { pings: parameter.integer('How often.', { default: 1 }) },
  ports: { out: requester(PingProtocol, 'To servers.', { many: true }) },
  statistics: { pongs: statistic.counter('Replies.'), lastCycle: statistic.peak('Of the last reply.') },
  create: ({ ports, parameters, statistics, clock }) => {
    const outbox = new Outbox(ports.out);
    for (const connection of ports.out.connections) {
      for (let count = 0; count < parameters.pings; count++) outbox.send(new Ping(), 1, connection);
    }
    ports.out.messages.subscribe(() => {
      statistics.pongs.add();
      statistics.lastCycle.record(clock.cycle);
    });
  },
});

const server = defineComponent({
  name: 'server',
  description: 'Answers pings.',
  parameters: {
    size: parameter.bytes('Reported, and no more.', { default: '1KiB', min: 64, max: 2 ** 30 }),
    stuck: parameter.flag('Holds every ping for ever.', { default: false }),
  },
  ports: { in: responder(PingProtocol, 'From clients.', { many: true, capacity: 2 }) },
  policies: { delay: policy(DelayPolicy, 'How long a pong takes.', { default: 'fixed' }) },
  events: { pinged: Pinged },
  statistics: { pings: statistic.counter('Requests.'), size: statistic.counter('Its size.') },
  create: ({ ports, parameters, policies, statistics, events, clock }) => {
    const delay = policies.delay();
    statistics.size.add(parameters.size);
    ports.in.messages.subscribe((ping) => {
      statistics.pings.add();
      events.pinged.emit(clock.cycle);
      if (parameters.stuck) ports.in.hold(ping);
      else ports.in.reply(ping, new Pong(ping), delay.cycles());
    });
    return { waitingFor: () => (parameters.stuck ? ['waits for a miracle'] : []) };
  },
});

const relay = defineComponent({
  name: 'relay',
  description: 'Passes pings on, from one client to one server.',
  ports: { in: responder(PingProtocol, 'From a client.'), out: requester(PingProtocol, 'To a server.') },
  create: ({ ports }) => {
    const waiting = [];
    ports.in.messages.subscribe((ping) => {
      waiting.push(ping);
      ports.out.send(new Ping({}, ping));
    });
    ports.out.messages.subscribe(() => ports.in.send(new Pong(waiting.shift())));
  },
});

const fixed = definePolicy(DelayPolicy, {
  name: 'fixed',
  description: 'Always the same.',
  parameters: { cycles: parameter.cycles('The delay.', { default: 10 }) },
  create: (_, { parameters }) => ({ cycles: () => parameters.cycles }),
});

const random = definePolicy(DelayPolicy, {
  name: 'random',
  description: 'Up to a million cycles.',
  statistics: { draws: statistic.counter('Delays drawn.') },
  create: (_, { random, statistics }) => ({
    cycles: () => {
      statistics.draws.add();
      return random.below(1e6);
    },
  }),
});

export const toys = { client, server, relay, fixed, random };

/** `config` is a file, or a config without its target. */
export function loadToys(config, { set = [], more = [] } = {}) {
  const input = typeof config === 'string' ? config : { target: 'gfx803', ...config };
  return loadConfig(input, { builtIns: [...Object.values(toys), ...more], hostApi, set });
}

export async function runToys(config, options?) {
  const system = new System(await loadToys(config, options), options);
  system.engine.advance();
  return system;
}
