import { expect } from 'chai';
import { MemoryViewService } from 'gcnsim/component';
import { cacheConformance, mount, provide, read } from 'gcnsim/testing';
import bypassByPc from '../../samples/plugins/bypass-by-pc/bypass-by-pc.ts';
import frequentPatterns from '../../samples/plugins/compressed-l2/compressed-l2.ts';
import splitCache from '../../samples/plugins/split-cache/split-cache.ts';

describe('example plugins', () => {
  it('bypass by PC keeps a stream from flushing the lines that another load reuses', async () => {
    async function run(allocation) {
      const bench = mount('cache', { parameters: { size: 256, ways: 4, allocation }, plugins: [bypassByPc] });
      const load = (offset, line) => read(line * 64, { instruction: { offset, decoded: {} } });
      // Line 0 comes back after 2 lines of the stream, and later after 6, which is more than the set has ways.
      let next = 1;
      const round = (length) => [load(0x10, 0), ...Array.from({ length }, () => load(0x20, next++))];
      await bench.runInTurn(...[...Array(10).fill(2), ...Array(10).fill(6)].flatMap(round));
      return bench.statistics();
    }
    expect((await run('always')).hits).to.equal(10);
    expect(await run({ use: 'bypass-by-pc', sampleRate: 0 })).to.include({ hits: 19, 'allocation.deadLines': 8 });
  });

  it('frequent patterns size a line by its values, and fit more lines in a set', async () => {
    async function run(dword, parameters) {
      const memory = { read: (_process, _address, bytes) => new Int32Array(bytes.buffer).fill(dword) };
      const bench = mount('cache', {
        parameters: { size: 128, ways: 2, storage: { use: 'frequent-patterns', ...parameters } },
        plugins: [frequentPatterns],
        services: [provide(MemoryViewService, () => memory)],
      });
      await bench.runInTurn(...[0, 1, 2, 3, 0, 1, 2, 3].map((line) => read(line * 64)));
      return bench.statistics();
    }
    // 16 dwords of 3 bits and their data, or two runs of 8 zeros.
    for (const [dword, bytes] of [
      [0, 2],
      [-8, 14],
      [127, 22],
      [0x5a5a5a5a, 22],
      [-32768, 38],
      [0x12340000, 38],
      [0x0012ffee, 38],
      [0x12345678, 64],
    ]) {
      expect((await run(dword, { segment: 1 }))['storage.compression'], String(dword)).to.equal(64 / bytes);
    }
    expect([(await run(127)).hits, (await run(0x12345678)).hits]).to.deep.equal([4, 0]);
  });
});

describe('the split cache, which is made of the building blocks', () => {
  for (const [title, parameters] of Object.entries({ 'as it is': {}, 'when tiny': { sets: 1, ways: 1, mshrs: 1 } })) {
    describe(title, () => {
      for (const { name, run } of cacheConformance(splitCache, { parameters })) it(name, run);
    });
  }

  it('keeps a line through a stream of private reads, and loses it to a stream of others', async () => {
    async function hitsAfter(kind) {
      const bench = mount(splitCache, { parameters: { sets: 1, ways: 3 } });
      await bench.runInTurn(read(0), ...[1, 2, 3].map((line) => read(line * 64, { kind })), read(0));
      return bench.statistics().hits;
    }
    expect([await hitsAfter('private'), await hitsAfter('load')]).to.deep.equal([1, 0]);
  });

  it('fetches a line once for reads that overlap', async () => {
    const trace = await mount(splitCache).run(read(0), read([0, 64]));
    expect(trace.matching('* -> lower: Read').messages).to.have.length(2);
  });
});
