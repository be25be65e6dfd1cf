import { definePolicy, parameter, PrefetchPolicy, type Prefetcher } from 'gcnsim/component';

const NO_PREFETCHER: Prefetcher = { ignoresHits: true, onRead: (): void => {} };

export const none = definePolicy(PrefetchPolicy, {
  name: 'none',
  description: 'Fetches only what is asked for.',
  create: () => NO_PREFETCHER,
});

export const nextLine = definePolicy(PrefetchPolicy, {
  name: 'next-line',
  description: 'Fetches the lines after one that misses, or that was prefetched and is read for the first time.',
  parameters: { degree: parameter.integer('How many lines ahead.', { default: 1, min: 1, max: 64 }) },
  create: ({ lineBytes, prefetch }, { parameters }) => ({
    ignoresHits: true,
    onRead: ({ address }, outcome): void => {
      if (outcome === 'hit') return;
      for (let ahead = 1; ahead <= parameters.degree; ahead++) prefetch(address + ahead * lineBytes);
    },
  }),
});

/** What one wave last did at one instruction. */
interface Stream {
  waveId: number;
  pc: number;
  sequence: number;
  address: number;
  strideBytes: number;
  confirmed: boolean;
}

export const stride = definePolicy(PrefetchPolicy, {
  name: 'stride',
  description: 'Once a wave has moved a load by the same distance twice, fetches the lines of its next steps.',
  // It hashes the ids of waves.
  isolated: false,
  parameters: {
    degree: parameter.integer('How many steps ahead.', { default: 1, min: 1, max: 64 }),
    entries: parameter.integer('The size of the direct-mapped table.', { default: 256, min: 1, max: 2 ** 20 }),
  },
  create: ({ prefetch }, { parameters: { degree, entries } }) => {
    const table = Array.from<Stream | undefined>({ length: entries });
    return {
      onRead: ({ address, origin: { wave, instruction, sequence, virtualAddress } }): void => {
        if (wave === undefined || instruction === undefined) return;
        const pc = instruction.address;
        const index = ((Math.imul(wave.id, 0x9e3779b1) >>> 8) + (pc >>> 2)) % entries;
        const stream = table[index];
        if (stream?.waveId !== wave.id || stream.pc !== pc) {
          table[index] = { waveId: wave.id, pc, sequence, address: virtualAddress, strideBytes: 0, confirmed: false };
          return;
        }
        if (stream.sequence !== sequence) {
          const strideBytes = virtualAddress - stream.address;
          stream.confirmed = strideBytes === stream.strideBytes && strideBytes !== 0;
          stream.strideBytes = strideBytes;
          stream.address = virtualAddress;
          stream.sequence = sequence;
        }
        if (!stream.confirmed) return;
        for (let ahead = 1; ahead <= degree; ahead++) prefetch(address + ahead * stream.strideBytes);
      },
    };
  },
});
