import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { gcnsim } from '../../support/cli.ts';
import { kernelFile, start } from '../../support/simulate.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const faulty = {
  no_barrier: ['race', /LDS/],
  plain_sum: ['race', /offset 0 of buffer "sync"/],
  same_cell: ['race', /a write and another wave's write/],
  barrier_between_groups: ['race', /offset 1024 of buffer "data"/],
  zeroed_too_late: ['race', /offset 0 of buffer "sync"/],
  histogram_read_early: ['race', /LDS/],
  only_lds_atomics_between: ['race', /offset 0 of buffer "sync"/],
  counted_but_not_waited_for: ['race', /offset 0 of buffer "data"/],
  unwritten_lds: ['uninitialised-read', /LDS address/],
  unwritten_private: ['uninitialised-read', /private address/],
  past_buffer: ['out-of-bounds', /lane 4 writes 4 bytes at offset 16 of buffer "sync" \(16 bytes\)/],
  past_lds: ['out-of-bounds', /1024 bytes of LDS/],
};

describe('hazard checks', () => {
  for (const [config, mode] of [
    ['r9nano', 'functional'],
    ['r9nano', 'timing'],
    ['mi300a', 'functional'],
  ] as const) {
    describe(`on ${config} in ${mode} mode`, () => {
      let hazardsOf;
      let names;
      before(async () => {
        const { simulation, host, kernels } = await start({ config, mode, check: true }, 'hazards');
        names = Object.keys(kernels);
        for (const name of names) {
          const args = [host.allocate('i32', 1024, { name: 'data' }), host.allocate('i32', 4, { name: 'sync' }), 64];
          host.launch(kernels[name], { grid: 1024, workgroup: 256, args });
        }
        await host.synchronize();
        hazardsOf = (name) => simulation.report().hazards!.filter(({ sites }) => sites.at(-1)!.kernel === name);
      });

      for (const [name, [kind, message]] of Object.entries(faulty)) {
        it(`finds the ${kind} in ${name}`, () => {
          const hazards = hazardsOf(name);
          expect(new Set(hazards.map((hazard) => hazard.kind))).to.deep.equal(new Set([kind]));
          expect(hazards.map((hazard) => hazard.message).join()).to.match(message as RegExp);
          expect(hazards[0].sites).to.have.length(kind === 'race' ? 2 : 1);
        });
      }

      it('is silent on kernels that synchronise', () => {
        const correct = names.filter((name) => !(name in faulty));
        expect(correct).to.have.length(8);
        expect(correct.flatMap(hazardsOf)).to.deep.equal([]);
      });
    });
  }

  it('orders one launch after another', async () => {
    const { simulation, host, kernels } = await start({ mode: 'functional', check: true }, 'hazards');
    const args = [host.allocate('i32', 4), host.allocate('i32', 4), 0];
    for (let launch = 0; launch < 3; launch++) host.launch(kernels.plain_sum, { grid: 1, workgroup: 1, args });
    await host.synchronize();
    expect(simulation.report().hazards).to.deep.equal([]);
  });

  it('names the load and the use where a wait is missing', async () => {
    const { simulation, host, kernels } = await start({ config: 'vega64', mode: 'functional', check: true }, 'waits');
    for (const kernel of Object.values(kernels)) {
      host.launch(kernel, { grid: 64, workgroup: 64, args: [host.allocate('u32', 128)] });
    }
    await host.synchronize();
    const found = simulation
      .report()
      .hazards!.map(({ kind, sites }) => [sites[0].kernel, kind, ...sites.map((site) => site.instruction)]);
    expect(found).to.have.deep.members([
      ['no_wait', 'missing-wait', 's_load_dwordx2 s[2:3], s[0:1], 0x0', 'global_store_dword v0, v0, s[2:3]'],
      ['short_wait', 'missing-wait', 'global_load_dword v2, v0, s[2:3] offset:256', 'v_add_u32_e32 v3, v1, v2'],
      ['scalar_out_of_order', 'missing-wait', 's_load_dwordx2 s[2:3], s[0:1], 0x0', 's_mov_b32 s5, s3'],
    ]);
  });

  describe('--check', () => {
    const folder = scratchFolder();

    it('prints both instructions and exits with 3', () => {
      const workload = {
        codeObject: fileURLToPath(kernelFile('hazards')),
        buffers: { data: { type: 'i32', length: 256 } },
        launches: [{ kernel: 'no_barrier', grid: [256], workgroup: [256], args: ['data', 'data', 64] }],
      };
      const file = folder.write('racy.json', JSON.stringify(workload));
      expect(gcnsim(['run', file, '--mode', 'functional']).status).to.equal(0);
      const { status, stderr } = gcnsim(['run', file, '--mode', 'functional', '--check']);
      expect(status).to.equal(3);
      // Wave 3 opens the barrier and runs on, so it reads wave 0's cells before wave 0 has written them.
      expect(stderr).to.match(/Data race in LDS.*\n {2}no_barrier at 0x\w+ \(ds_read.*wave 3\n.*\(ds_write.*wave 0\n/);
    });
  });
});
