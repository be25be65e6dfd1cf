import type { ComponentDefinition } from '../../declaration/component.ts';
import { Random } from '../../engine/random.ts';
import { MaintenanceProtocol } from '../../protocol/memory/maintenance.ts';
import { MemoryProtocol, MemoryReply, type MemoryRequest } from '../../protocol/memory/memory.ts';
import { mount, type Bench } from '../bench.ts';
import type { NeighbourOptions } from '../neighbour.ts';
import { atomic, cacheInstruction, read, write } from '../requests.ts';
import {
  casesOf,
  demand,
  demandRepeatable,
  demandSettled,
  Subject,
  type ConformanceCase,
  type ConformanceOptions,
} from './suite.ts';

const STALL_CYCLES = 5000;

export interface MemoryNeighbours {
  readonly above?: NeighbourOptions;
  readonly below?: NeighbourOptions;
}

/** The subject between `above` and, if it has ports for them, `below` and `fences`. */
export function mountInMemorySystem(
  subject: Subject,
  options: ConformanceOptions,
  { above, below }: MemoryNeighbours = {},
): Bench {
  const lower = subject.findPort(MemoryProtocol, 'requester');
  const maintenance = subject.findPort(MaintenanceProtocol, 'responder');
  return mount(subject.definition, {
    ...options,
    name: 'subject',
    neighbours: {
      above: { ...above, port: subject.port(MemoryProtocol, 'responder').name },
      ...(lower && { below: { ...below, port: lower.name } }),
      ...(maintenance && { fences: maintenance.name }),
    },
  });
}

/** Reads, writes and atomics of 1 to 8 lines, on few enough lines that they meet, and far enough apart to evict. */
export function mixedTraffic(count: number): MemoryRequest[] {
  const random = new Random(1, 'traffic');
  const anyLine = (): number => random.below(8) * 64 + random.below(40) * 2 ** 20;
  return Array.from({ length: count }, () => {
    const lines = [...new Set(Array.from({ length: 1 + random.below(8) }, anyLine))];
    const make = [read, read, write, atomic][random.below(4)];
    return make(lines, { masks: random.below(2) === 0 ? undefined : lines.map(() => 0xf << random.below(28)) });
  });
}

/** For anything that takes memory requests: DRAM, a cache, an interconnect, or a component between two of them. */
export function memoryConformance(
  component: string | ComponentDefinition,
  options: ConformanceOptions = {},
): ConformanceCase[] {
  const subject = new Subject(component, options);
  const hasLower = subject.findPort(MemoryProtocol, 'requester') !== undefined;
  const takesMany = subject.port(MemoryProtocol, 'responder').many === true;

  async function serve(requests: MemoryRequest[], neighbours?: MemoryNeighbours): Promise<Bench> {
    const bench = mountInMemorySystem(subject, options, neighbours);
    await bench.run(...requests);
    demandSettled(bench);
    return bench;
  }

  async function surviveStall(name: keyof MemoryNeighbours): Promise<void> {
    const bench = mountInMemorySystem(subject, options, { [name]: { capacity: 1 } });
    bench.neighbour(name).stall();
    await bench.runFor(STALL_CYCLES, ...mixedTraffic(200));
    bench.neighbour(name).resume();
    await bench.run();
    demandSettled(bench);
  }

  return casesOf({
    'answers each type of request once, with a MemoryReply to that request': async () => {
      const requests = [read(0), write(64), atomic(128), cacheInstruction('WriteBack'), cacheInstruction('Invalidate')];
      const bench = await serve(requests);
      for (const reply of bench.neighbour('above').received) {
        const isRight = reply instanceof MemoryReply && requests.includes(reply.request);
        demand(isRight, bench, `#${reply.id} is not a MemoryReply to a request from above`, reply);
      }
    },

    'leaves a request as its sender made it': async () => {
      const requests = mixedTraffic(20).map((request, index) => Object.assign(request, { state: index }));
      const describe = ({ lines, masks, lineBytes, state, origin }: MemoryRequest): string =>
        JSON.stringify([lines, masks, lineBytes, state, origin]);
      const before = requests.map(describe);
      const bench = await serve(requests);
      for (const [index, request] of requests.entries()) {
        demand(describe(request) === before[index], bench, `#${request.id} was changed. Use forward()`, request);
      }
    },

    'takes 64 lines at once, any line size and 48-bit addresses': async () => {
      const scattered = Array.from({ length: 64 }, (_, lane) => 2 ** 48 - (lane + 1) * 4096);
      await serve(
        [32, 64, 128].flatMap((lineBytes) => [write(scattered, { lineBytes }), read(scattered, { lineBytes })]),
      );
    },

    'answers every request of a flood': () => serve(mixedTraffic(500)),

    'waits while its sender has no room for replies': () => surviveStall('above'),

    'repeats a run exactly': () => demandRepeatable(() => serve(mixedTraffic(100))),

    ...(takesMany && {
      'answers each of several senders on its own connection': async () => {
        const bench = mountInMemorySystem(subject, options, { above: { count: 3 } });
        for (const [index, request] of mixedTraffic(90).entries()) bench.neighbour('above', index % 3).send(request);
        await bench.run();
        demandSettled(bench);
      },
    }),

    ...(hasLower && {
      'waits while the next level has no room': () => surviveStall('below'),

      'takes replies from the next level in any order': async () => {
        const random = new Random(1, 'latency');
        await serve(mixedTraffic(200), { below: { latencyCycles: () => 1 + random.below(500) } });
      },

      'passes a read on with its cause, its origin and its attachments, and waits for the data': async () => {
        const request = Object.assign(read(0x1000), { attachments: { tag: 7 } });
        const bench = await serve([request], { below: { latencyCycles: STALL_CYCLES } });
        const sent = (bench.neighbour('below').received as MemoryRequest[]).filter(
          ({ origin }) => origin.kind === 'load',
        );
        for (const next of sent) {
          const isLinked = next.causeId === request.id && next.origin === request.origin && next.attachments?.tag === 7;
          demand(isLinked, bench, `#${next.id} does not carry on from #${request.id}. Use forward()`, next);
          demand(
            bench.latencyCycles(request) >= STALL_CYCLES,
            bench,
            `#${request.id} was answered before its data came`,
          );
        }
      },
    }),
  });
}
