import { expect } from 'chai';
import { ShadowMemory } from '../../../src/observe/check/shadow-memory.ts';
import { start } from '../../support/simulate.ts';

describe('what hazard checks keep', () => {
  it('grows with the dwords that are touched, however far apart they lie', () => {
    const shadow = new ShadowMemory('device');
    const dwords = Array.from({ length: 10_000 }, (_, index) => index * 1031);
    const slots = dwords.map((dword) => shadow.slotOf(dword));
    expect(new Set(slots).size).to.equal(dwords.length);
    expect(dwords.map((dword) => shadow.slotOf(dword))).to.deep.equal(slots);
    const pages = new Set(slots.map((slot) => shadow.pageOf(slot)));
    const shadowedDwords = [...pages].reduce((sum, page) => sum + page.writeMasks.length, 0);
    expect(shadowedDwords).to.be.below(10 * dwords.length);
  });

  it('is one missing wait for each use, however many loads to the register are outstanding', async () => {
    const { simulation, host, kernels } = await start(
      { config: 'vega64', mode: 'functional', check: true },
      'never-waits',
    );
    host.launch(kernels.never_waits, { grid: 64, workgroup: 64, args: [host.allocate('u32', 64)] });
    await host.synchronize();
    // Each use names the load just before it, which takes 8 bytes.
    const distances = simulation.report().hazards!.map(({ sites: [load, use] }) => use.offset - load.offset);
    expect(distances).to.deep.equal(Array(100).fill(8));
  });
});
