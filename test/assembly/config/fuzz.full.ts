import fc from 'fast-check';
import { expect } from 'chai';
import { InputError } from 'gcnsim/component';
import { parseSource } from '../../../src/assembly/config/source.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { loadToys } from '../../support/toy-components.ts';

const CONFIG = `target: gfx803
gpus: 2
groups: { die: { count: "min(3, a.count)", clock: 2GHz } }
components:
  a: { use: client, in: die, count: &four 4, pings: *four }
  b: { use: server, in: die, countEach: "ceil(a.count / 2)", size: 8KiB, split: { size: 1KiB }, delay: { cycles: 3 } }
  r: { use: relay, between: [a, b], in: a }
connections:
  - { connect: "a[i].out -> b[i / 2].in", where: i >= 0, latency: 1ns }
`;
const ODD_WORDS = [
  '',
  'null',
  '-1',
  '0',
  '1e99',
  '.nan',
  '[]',
  '{}',
  '*four',
  '(',
  'a',
  'gpu',
  'system',
  'die',
  'b.count',
];
const INHERITED_WORDS = ['constructor', '__proto__', 'toString', 'length'];

describe('any config', () => {
  const folder = scratchFolder();
  const refusalOf = (text) =>
    loadToys(folder.write('odd.yaml', text)).then(
      () => undefined,
      (error) => error,
    );

  it('loads, or is refused with its place', async () => {
    expect(await refusalOf(CONFIG)).to.equal(undefined);
    const tokens = CONFIG.split(/\b/);
    const edit = fc.tuple(fc.nat(tokens.length - 1), fc.constantFrom(...ODD_WORDS, ...INHERITED_WORDS, ...tokens));
    const property = fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 2 }), async (edits) => {
      const text = edits.reduce((edited, [index, word]) => edited.with(index, word), tokens).join('');
      const error = await refusalOf(text);
      if (error && !(error instanceof InputError && /odd\.yaml:\d+:\d+/.test(error.message)))
        throw new Error(`${error.stack}\n${text}`);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it('is refused past a limit', async () => {
    const doubling = Array.from({ length: 40 }, (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}]`);
    expect(() => parseSource(['a0: &a0 1', ...doubling].join('\n'), 'file')).to.throw(InputError, /more than \d+/);
    for (const depth of [100, 20_000])
      expect(() => parseSource('['.repeat(depth) + ']'.repeat(depth), 'file')).to.throw(InputError);
    expect((await refusalOf(`# ${'x'.repeat(2 ** 22)}`)).message).to.include('limit of 4 MiB');
    expect((await refusalOf(CONFIG.replace('gpus: 2', 'gpus: 257'))).message).to.include('the most is 256');
  });
});
