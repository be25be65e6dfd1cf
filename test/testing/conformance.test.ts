import { expect } from 'chai';
import { defineComponent, MaintenanceDone, MemoryReply, MemoryRequest, Outbox } from 'gcnsim/component';
import { cacheConformance, dispatcherConformance, memoryConformance } from 'gcnsim/testing';
import { builtIns } from '../../src/built-ins.ts';

const builtIn = (wanted) => builtIns.find(({ name, defines }) => defines === 'component' && name === wanted);

describe('conformance', () => {
  const tiny = { size: 512, mshrs: 2, writeBuffers: 1, queueDepth: 2, write: 'write-through', prefetch: 'next-line' };
  const suites = {
    cache: cacheConformance('cache'),
    'a tiny write-through cache that prefetches': cacheConformance('cache', { parameters: tiny }),
    'ideal-cache': cacheConformance('ideal-cache'),
    crossbar: memoryConformance('crossbar'),
    dram: memoryConformance('dram'),
    'simple-dram': memoryConformance('simple-dram'),
    'ideal-memory': memoryConformance('ideal-memory'),
    dispatcher: dispatcherConformance('dispatcher'),
  };
  for (const [title, suite] of Object.entries(suites)) {
    describe(`of ${title}`, () => {
      for (const { name, run } of suite) it(name, run);
    });
  }

  describe('finds', () => {
    const failureOf = (suite, words) =>
      suite
        .find(({ name }) => name.includes(words))
        .run()
        .then(() => 'It passed', String);

    /** Passes everything on, but for what `flaw` does in its place. */
    const passage = (flaw) =>
      defineComponent({
        ...builtIn('ideal-cache'),
        name: 'flawed',
        create: ({ ports }) => {
          const [up, down] = [new Outbox(ports.upper), new Outbox(ports.lower)];
          const {
            forward = (request) => down.send(request.forward()),
            answer = (request) => up.reply(request, new MemoryReply(request)),
          } = flaw({ ports, up, down });
          ports.upper.messages.subscribe(forward);
          ports.lower.messages.subscribe(({ request }) => answer(request.parent ?? request.state));
          ports.maintenance.messages.subscribe((fence) => ports.maintenance.reply(fence, new MaintenanceDone(fence)));
        },
      });

    const flaws: [string, string, Function][] = [
      [
        'each type',
        'got 0 replies',
        ({ down }) => ({ forward: (request) => request.type !== 'Atomic' && down.send(request.forward()) }),
      ],
      [
        'each type',
        'replied twice',
        ({ up }) => ({ answer: (request) => [1, 2].map(() => up.reply(request, new MemoryReply(request))) }),
      ],
      [
        'as its sender made it',
        'was changed',
        ({ down }) => ({ forward: (request) => down.send(Object.assign(request, { state: 'mine' }).forward()) }),
      ],
      [
        'next level has no room',
        'which is full',
        ({ ports }) => ({ forward: (request) => ports.lower.send(request.forward()) }),
      ],
      [
        'no room for replies',
        'which is full',
        ({ ports }) => ({ answer: (request) => ports.upper.reply(request, new MemoryReply(request)) }),
      ],
      [
        'several senders',
        'the reply to',
        ({ up, ports }) => ({ answer: (request) => up.send(new MemoryReply(request), 1, ports.upper.connections[0]) }),
      ],
      [
        'repeats',
        'Two runs differ',
        ({ down }) => ({ forward: (request) => down.send(request.forward(), 1 + 100 * Math.random()) }),
      ],
      [
        'with its cause',
        'does not carry on',
        ({ down }) => ({
          forward: (state) =>
            down.send(Object.assign(new MemoryRequest('Read', state.lines, 64, state.origin), { state })),
        }),
      ],
    ];
    for (const [words, reason, flaw] of flaws) {
      it(`a component of which it can say "${reason}", in the case "${words}"`, async () => {
        expect(await failureOf(memoryConformance(passage(flaw)), words)).to.include(reason);
      });
    }

    it('a cache that ignores fences', async () => {
      const suite = cacheConformance('cache', { parameters: { invalidateAt: 'never', writeBackAt: 'never' } });
      expect(await failureOf(suite, 'system release')).to.include('never reached the next level');
      expect(await failureOf(suite, 'system acquire')).to.include('outlived the fence');
    });

    it('a dispatcher that overrates its compute units', async () => {
      const dispatcher = builtIn('dispatcher');
      const larger = { wavesPerSimd: 20, vgprs: 512, sgprs: 1600, barriers: 32, size: 2 ** 17 };
      const suite = dispatcherConformance({
        ...dispatcher,
        name: 'greedy',
        create: (context) => {
          const config = Object.create(context.config, {
            parametersOf: { value: (name) => ({ ...context.config.parametersOf(name), ...larger }) },
          });
          return dispatcher.create({ ...context, config });
        },
      });
      for (const resource of ['wave slots', 'VGPRs', 'SGPRs', 'LDS', 'barriers']) {
        expect(await failureOf(suite, `within the ${resource}`)).to.include(`is out of ${resource}`);
      }
    });
  });
});
