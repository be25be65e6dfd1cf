import { expect } from 'chai';
import { runSample } from '../../samples/run-sample.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const both = (key, value) => ({ [`l1i.${key}`]: value, [`l1s.${key}`]: value });

/** Without a trace, these two caches are asked in brief. With one, they are given requests. */
const CACHES = {
  'as they are': { config: 'r9nano', set: {} },
  'on several dies': { config: 'mi300a', set: { 'cu.count': 12 } },
  'under other policies': {
    config: 'r9nano',
    set: { ...both('size', '1KiB'), 'l1i.replacement': 'srrip', 'l1s.replacement': 'fifo' },
  },
  'with prefetchers': {
    config: 'mi300a',
    set: { 'cu.count': 6, ...both('size', '1KiB'), 'l1i.prefetch': 'next-line', 'l1s.prefetch': 'stride' },
  },
  'with few and short lines': {
    config: 'r9nano',
    set: { 'cu.count': 2, ...both('size', 512), ...both('ways', 2), ...both('lineSize', 32) },
  },
};

describe('a trace changes no figure, with the instruction and scalar caches', () => {
  const folder = scratchFolder();

  for (const [title, options] of Object.entries(CACHES)) {
    it(title, async () => {
      for (const name of ['aes', 'fir']) {
        const reportOf = async (more) => ({ ...(await runSample(name, { ...options, ...more })).report, host: 0 });
        expect(await reportOf({ trace: { file: folder.path('trace.pb') } }), name).to.deep.equal(await reportOf({}));
      }
    });
  }
});
