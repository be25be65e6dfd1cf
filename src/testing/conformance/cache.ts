import type { ComponentDefinition } from '../../declaration/component.ts';
import { resizeLines } from '../../protocol/memory/line-list.ts';
import { MaintenanceProtocol, MaintenanceRequest } from '../../protocol/memory/maintenance.ts';
import { MemoryProtocol, type MemoryRequest } from '../../protocol/memory/memory.ts';
import type { Bench } from '../bench.ts';
import { read, write } from '../requests.ts';
import { memoryConformance, mixedTraffic, mountInMemorySystem } from './memory.ts';
import { casesOf, demand, demandSettled, Subject, type ConformanceCase, type ConformanceOptions } from './suite.ts';

const SMALLEST_LINE_BYTES = 32;

function linesBelow(bench: Bench, operation: string): number[] {
  return (bench.neighbour('below').received as MemoryRequest[])
    .filter((request) => request.operation === operation)
    .flatMap((request) => resizeLines(request, SMALLEST_LINE_BYTES).lines);
}

/** The memory suite, and the fences at kernel boundaries. A cache that never fetches, as an ideal one, need not write. */
export function cacheConformance(
  component: string | ComponentDefinition,
  options: ConformanceOptions = {},
): ConformanceCase[] {
  const subject = new Subject(component, options);
  subject.port(MemoryProtocol, 'requester');
  subject.port(MaintenanceProtocol, 'responder');

  /** After a read of line 0. */
  async function warmed(): Promise<{ bench: Bench; fetches: boolean }> {
    const bench = mountInMemorySystem(subject, options);
    await bench.run(read(0));
    return { bench, fetches: linesBelow(bench, 'Read').length > 0 };
  }

  const fenceCases = casesOf({
    'answers every fence, also in the middle of traffic': async () => {
      const bench = mountInMemorySystem(subject, options);
      await bench.runFor(50, ...mixedTraffic(100));
      for (const scope of ['agent', 'system'] as const) {
        await bench.runFor(50, new MaintenanceRequest('WriteBack', scope), new MaintenanceRequest('Invalidate', scope));
      }
      await bench.run();
      demandSettled(bench);
    },

    'has written every line below by the end of a system release': async () => {
      const { bench, fetches } = await warmed();
      const lines = Array.from({ length: 100 }, (_, index) => index * 4160);
      const trace = await bench.runInTurn(
        ...lines.map((line) => write(line)),
        new MaintenanceRequest('WriteBack', 'system'),
      );
      demandSettled(bench);
      const written = linesBelow(bench, 'Write');
      const lost = lines.find((line) => fetches && !written.includes(line));
      demand(
        lost === undefined,
        bench,
        `Line 0x${lost?.toString(16)} never reached the next level`,
        trace.messages.at(-1),
      );
      const [done] = trace.between('subject', 'fences');
      const late = trace
        .matching('below -> subject: WriteDone')
        .messages.find(({ arrivalPs }) => arrivalPs > done.arrivalPs);
      demand(late === undefined, bench, 'The fence was answered before the next level had the writes', done);
    },

    'fetches a line again after a system acquire': async () => {
      const { bench, fetches } = await warmed();
      await bench.runInTurn(new MaintenanceRequest('Invalidate', 'system'), read(0));
      const fetchCount = linesBelow(bench, 'Read').filter((line) => line === 0).length;
      demand(!fetches || fetchCount === 2, bench, 'Line 0 outlived the fence');
    },
  });
  return [...memoryConformance(component, options), ...fenceCases];
}
