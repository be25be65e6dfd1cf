import { expect } from 'chai';
import { defineComponent, LATER, MemoryProtocol, MemoryViewService, requester } from 'gcnsim/component';
import { provide } from 'gcnsim/testing';
import { mountMemory, read } from '../../support/memory-bench.ts';

const HIT = 4;
const [FIRST_HALF, SECOND_HALF] = [0xffff, 0xffff << 16];

/** A cache of 64-byte lines that holds `present`. `ask` gives the cycles to a prompt answer, or `LATER`. */
async function cacheWith(present) {
  let context;
  const asker = defineComponent({
    name: 'asker',
    description: 'Lets a test ask.',
    ports: { lower: requester(MemoryProtocol, 'To the cache.') },
    create: (given) => void (context = given).ports.lower.messages.subscribe(() => {}),
  });
  const cache = mountMemory(
    'cache',
    { size: 512, ways: 2, latencyCycles: HIT },
    {
      neighbours: { cu: 'upper', below: 'lower', commandProcessor: 'maintenance' },
      plugins: [asker],
      config: { components: { asker: { use: 'asker' } }, connections: ['asker.lower -> cache.upper'] },
      services: [provide(MemoryViewService, () => ({}))],
    },
  );
  await cache.run(read(present));
  const ask = (request) => {
    const replyCycle = context.ports.lower.connection.ask(request, 1);
    return replyCycle === LATER ? LATER : replyCycle - (cache.cycle + 1);
  };
  return Object.assign(cache, { ask });
}

describe("a cache whose requester's line is two of its own", () => {
  const wide = (masks?) => read(128, { lineBytes: 128, masks });

  it('answers at once if it has both, and counts as it would for a message', async () => {
    const [asked, sent] = [await cacheWith([128, 192]), await cacheWith([128, 192])];
    expect(asked.ask(wide())).to.equal(HIT);
    await sent.run(wide());
    const counts = { reads: 4, hits: 2, misses: 2 };
    for (const cache of [asked, sent]) expect(cache.statistics()).to.include(counts);
  });

  it('needs only the half that is read', async () => {
    for (const [present, half, other] of [
      [128, FIRST_HALF, SECOND_HALF],
      [192, SECOND_HALF, FIRST_HALF],
    ]) {
      const cache = await cacheWith([present]);
      expect(cache.ask(wide([half]))).to.equal(HIT);
      expect(cache.statistics()).to.include({ reads: 2, hits: 1 });
      expect(cache.ask(wide([other]))).to.equal(LATER);
    }
  });

  it('takes the message if either is missing, and counts the other once', async () => {
    for (const [present, missing] of [
      [128, 192],
      [192, 128],
    ]) {
      const cache = await cacheWith([present]);
      expect(cache.ask(wide())).to.equal(LATER);
      await cache.run();
      expect(cache.sent()).to.deep.equal([`Read ${present}`, `Read ${missing}`]);
      expect(cache.statistics()).to.include({ reads: 3, hits: 1, misses: 2 });
    }
  });

  it('takes the message for a line that is four of its own', async () => {
    expect((await cacheWith([0, 64, 128, 192])).ask(read(0, { lineBytes: 256 }))).to.equal(LATER);
  });
});
