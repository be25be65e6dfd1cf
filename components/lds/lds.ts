import {
  defineComponent,
  LdsProtocol,
  LdsReply,
  ldsResourceParameters,
  parameter,
  responder,
  statistic,
  WAVEFRONT_LANES,
} from 'gcnsim/component';
import { Banks } from './banks.ts';

export const lds = defineComponent({
  name: 'lds',
  role: 'lds',
  passive: true,
  description: "A compute unit's local data share: banks that each serve one dword in a pass, with broadcast.",
  parameters: {
    ...ldsResourceParameters,
    banks: parameter.integer('Banks, each a dword wide.', { default: 32, min: 4, max: 256, powerOfTwo: true }),
    latencyCycles: parameter.cycles('From the last pass of an access to its reply.', { default: 48, min: 1 }),
    passCycles: parameter.cycles('One pass of a read or a write.', { default: 1, min: 1 }),
    atomicPassCycles: parameter.cycles('One pass of an atomic, which reads and then writes.', { default: 2, min: 1 }),
  },
  ports: { access: responder(LdsProtocol, 'From the compute unit.') },
  statistics: {
    reads: statistic.kernelCounter('Read instructions.'),
    writes: statistic.kernelCounter('Write instructions.'),
    atomics: statistic.kernelCounter('Atomic instructions.'),
    permutes: statistic.kernelCounter('Instructions that only move data between lanes.'),
    passes: statistic.kernelCounter('Passes over the banks. A dword access by a whole wave takes at least two.'),
    conflicts: statistic.kernelCounter('The passes that bank conflicts added.'),
    privateAccesses: statistic.kernelCounter('The reads and writes that were for private data or spilled registers.'),
    queueCycles: statistic.kernelCounter('Cycles that accesses waited for earlier ones.'),
  },
  create: ({ parameters, ports: { access }, statistics, clock }) => {
    const banks = Banks.of(parameters.banks);
    const permutePasses = Math.ceil(WAVEFRONT_LANES / parameters.banks);
    let freeCycle = 0;

    access.messages.subscribe((request) => {
      const { type, rows, bytesPerLane } = request;
      const { launch, kind } = request.origin;
      const isAtomic = type === 'LdsAtomic';
      let passes = type === 'LdsPermute' ? permutePasses : 0;
      for (const row of rows) {
        const rowPasses = banks.passes(row, bytesPerLane, !isAtomic);
        passes += rowPasses;
        statistics.conflicts.addFor(launch, rowPasses - banks.leastPasses);
      }
      request.recycleRows();
      statistics.passes.addFor(launch, passes);
      if (type === 'LdsRead') statistics.reads.addFor(launch);
      else if (type === 'LdsWrite') statistics.writes.addFor(launch);
      else (isAtomic ? statistics.atomics : statistics.permutes).addFor(launch);
      if (kind === 'private') statistics.privateAccesses.addFor(launch);

      const { cycle } = clock;
      const start = Math.max(cycle, freeCycle);
      statistics.queueCycles.addFor(launch, start - cycle);
      freeCycle = start + passes * (isAtomic ? parameters.atomicPassCycles : parameters.passCycles);
      access.reply(request, new LdsReply(request, passes), freeCycle - cycle + parameters.latencyCycles);
    });
  },
});
