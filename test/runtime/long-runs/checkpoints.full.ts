import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { createSimulation, InputError } from '../../../src/index.ts';
import { readCheckpoint } from '../../../src/runtime/long-runs/checkpoint-file.ts';
import { gcnsim } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { kernelFile, oneItem, rejection } from '../../support/simulate.ts';

/** Its later launches depend on what it read from earlier ones, and on a variable of its module. */
const program = (first = 1, logLength = 8) => ({
  name: 'doubling',
  async run(host) {
    const module = await host.loadModule(kernelFile('queues', host.devices[0].target));
    const [log, stream] = [host.allocate('u32', logLength), host.createStream({ nonBlocking: true })];
    const copied = new Uint32Array(logLength);
    for (let [round, value] = [1, first]; round <= 4; round++) {
      host.launch(module.kernel('append'), { ...oneItem, args: [log, value] });
      stream.launch(module.kernel('count'), { ...oneItem, args: [value] });
      host.nullStream().copy(copied, log);
      value = (await log.read())[round] + copied[round];
    }
    return [...(await log.read()).subarray(0, 5), ...(await module.symbol('counter', 'u32').read())];
  },
});
const RESULT = [4, 1, 2, 4, 8, 7 + 15];

async function run(options, ...programs) {
  const simulation = await createSimulation({ mode: 'functional', ...options });
  const [outcome] = await simulation.runProcesses(programs.length > 0 ? programs : [program()]);
  if (outcome.status === 'rejected') throw outcome.reason;
  return { result: outcome.value, report: simulation.report() };
}

async function expectRefusal(promise, message) {
  expect(await rejection(promise))
    .to.be.instanceOf(InputError)
    .with.property('message')
    .that.contains(message);
}

describe('a checkpoint', () => {
  const folder = scratchFolder();
  let file;
  before(async () => {
    file = folder.path('run.checkpoint');
    expect((await run({ checkpoint: { file, beforeLaunch: 5 } })).result).to.deep.equal(RESULT);
  });

  it('is restored under another config and mode, and only the later launches run', async () => {
    const { result, report } = await run({
      restore: file,
      mode: 'timing',
      set: { 'cu.count': 2, 'l2.size': '256KiB' },
    });
    expect(result).to.deep.equal(RESULT);
    expect(report.kernels.map(({ launchIndex }) => launchIndex)).to.deep.equal([5, 6, 7]);
    expect(report.restoredAtLaunch).to.equal(5);
    // Two of the four copies came before it.
    expect(report.stats['dma.transfers']).to.equal(2);
  });

  it('is restored over the same code at other offsets, as after a rebuild that changed only metadata', () => {
    const stored = join(import.meta.dirname, 'atax-0.1.0.checkpoint');
    const { stdout, stderr } = gcnsim(['run', 'atax', '--param', 'size=8', '--restore', stored]);
    expect(stdout, stderr).to.match(/Check +passed/);
  });

  it('of format version 1 stays readable', () => {
    const stored = readCheckpoint(join(import.meta.dirname, 'version-1.checkpoint'));
    expect(stored).to.include({ target: 'gfx803', launchIndex: 2 });
    // It was saved after two launches of `append`, with 5 and 6, and a read after each.
    const wordsOf = ({ chunks }) => [...new Uint32Array(Uint8Array.from(chunks[0].data).buffer, 0, 3)];
    expect([...stored.hostReads, stored.memory[1]].map(wordsOf)).to.deep.equal([
      [1, 5, 0],
      [2, 5, 6],
      [2, 5, 6],
    ]);
  });

  it('is refused for another program or target', async () => {
    await expectRefusal(run({ restore: file }, program(3)), 'makes other launches');
    await expectRefusal(run({ restore: file }, program(1, 9)), 'reads other data');
    await expectRefusal(run({ restore: file, config: 'mi50' }), 'saved on a gfx803, and the config is a gfx906');
    await expectRefusal(run({ restore: file }, program(), program()), 'one process');
  });

  it('is refused for other inputs, however they reach the device', async () => {
    const giving = (uploaded, written, copied) => ({
      name: 'giving',
      async run(host) {
        const append = (await host.loadModule(kernelFile('queues'))).kernel('append');
        const log = host.upload(Uint32Array.of(0, 0, 0, uploaded, 0, 0));
        await log.subarray(4).write(Uint32Array.of(written));
        host.nullStream().copy(log.subarray(5), Uint32Array.of(copied));
        for (const value of [8, 9]) host.launch(append, { ...oneItem, args: [log, value] });
        return [...(await log.read())];
      },
    });
    const restore = folder.path('inputs.checkpoint');
    await run({ checkpoint: { file: restore, beforeLaunch: 1 } }, giving(1, 2, 3));
    expect((await run({ restore, mode: 'timing' }, giving(1, 2, 3))).result).to.deep.equal([2, 8, 9, 1, 2, 3]);
    for (const other of [giving(7, 2, 3), giving(1, 7, 3), giving(1, 2, 7), giving(1, 3, 2)]) {
      await expectRefusal(run({ restore }, other), 'has other inputs');
    }
  });

  it('is refused where it cannot be saved', async () => {
    await expectRefusal(run({ checkpoint: { file, beforeLaunch: 8 } }), 'the program made only 8');
    await expectRefusal(run({ checkpoint: { file: folder.path('no/such'), beforeLaunch: 1 } }), 'cannot write');
  });

  it('is refused when it is missing, cut short or changed', () => {
    const bytes = readFileSync(file);
    const read = (contents) => () => readCheckpoint(folder.write('damaged', contents));
    expect(() => readCheckpoint(folder.path('missing'))).to.throw(InputError, 'cannot read the checkpoint');
    expect(read(bytes.with(1, 2))).to.throw(InputError, 'format version 2');
    const damage = fc.property(fc.nat(bytes.length - 1), fc.integer({ min: 1, max: 255 }), (at, flip) => {
      expect(read(bytes.subarray(0, at))).to.throw(InputError, 'cut short');
      expect(read(bytes.with(at, bytes[at] ^ flip))).to.throw(InputError);
    });
    fc.assert(damage, { seed: 1, numRuns: 50 });
  });
});
