import { expect } from 'chai';
import { definePolicy, WorkGroupOrderPolicy } from '../../../../src/component.ts';
import { SimulationError } from '../../../../src/index.ts';
import { rejection } from '../../../support/simulate.ts';
import { expectValues, kernelNsOf, run, sampled, stir, stirs } from './runs.ts';

/** Samples a program and times it in full. The estimate must be near, and must have timed only a part. */
async function compare(program, options = {}, { error = 0.05, timedShare = 0.4 } = {}) {
  const [full, estimate] = [await run(program, options), await sampled(program, options)];
  const timed = estimate.kernels.reduce((sum, each) => sum + (each.timedInstructions ?? each.instructions), 0);
  expect(estimate.estimated).to.equal(true);
  expect(kernelNsOf(estimate) / kernelNsOf(full)).to.be.closeTo(1, error);
  expect(timed / estimate.instructions).to.be.below(timedShare);
  return { full, estimate };
}

function passRound(groups: number, rounds: number) {
  return async (host, kernels) => {
    const out = host.allocate('u32', groups * 256);
    host.launch(kernels.pass_round, { grid: out.length, workgroup: 256, args: [out, rounds] });
    let values = Array.from({ length: out.length }, (_, item) => item);
    for (let round = 0; round < rounds; round++) {
      const ring = values.map((value, item) => stir(value, 1 + 3 * (((item >> 6) + round) % 4)));
      values = ring.map((_, item) => ring[(item & ~255) + ((item + 65) % 256)]);
    }
    await expectValues(out, (item) => values[item]);
  };
}

describe('automatic sampling inside a launch', () => {
  it('skips short work-groups, and scales the statistics of the run, the launch and the stream alike', async () => {
    const { full, estimate } = await compare(stirs(8000, 30), { set: { 'l2.size': '512KiB' } });
    for (const { stats } of [estimate, estimate.kernels[0], estimate.streams[0]]) {
      expect(stats['cu.instructions']).to.be.closeTo(full.instructions, 10);
      expect(stats['dispatcher.workGroups']).to.equal(8000);
      for (const key of ['cu.vectorInstructions', 'cu.waveCycles', 'l1v.reads', 'dram.bytes']) {
        expect(stats[key] / full.stats[key], key).to.be.closeTo(1, 0.05);
      }
    }
    // The timed part writes less than the L2 holds. The whole launch leaves only the end of its output there.
    expect(estimate.stats['dram.writeBytes'] / (8000 * 256 - 512 * 1024)).to.be.closeTo(1, 0.03);
    expect(estimate.stats['l2.writeBacks']).to.be.closeTo(estimate.stats['dram.writes'], 10);
    const units = Object.values(estimate.instances).flatMap((stats) => stats.vectorInstructions ?? []);
    expect(units.reduce((a, b) => a + b)).to.equal(estimate.stats['cu.vectorInstructions']);
    expect(estimate.simulatedNs / full.simulatedNs).to.be.closeTo(1, 0.05);
  });

  it('follows work that grows with the index of the group, and counts the waits of waves that starve', async () => {
    const { full, estimate } = await compare(stirs(700, 10, 1));
    for (const key of ['cu.waveCycles', 'cu.vectorStallCycles']) {
      expect(estimate.stats[key] / full.stats[key], key).to.be.closeTo(1, 0.1);
    }
    expect(estimate.energyJoules! / full.energyJoules!).to.be.closeTo(1, 0.05);
  });

  it('does so with all the groups resident', () => compare(stirs(48, 100, 300)));
  it('changes over inside waves that share LDS and barriers', () => compare(passRound(6, 1200)));

  it('does so where groups replace each other, and counts what they do only as they start and end', async () => {
    const { estimate } = await compare(passRound(150, 50), {}, { error: 0.08 });
    // Each wave loads and stores its output once.
    expect(estimate.stats['cu.vectorMemoryInstructions'] / (150 * 4 * 2)).to.be.closeTo(1, 0.1);
  });

  it('returns to timing when every wave goes from computing to streaming, and fetches what fits once', async () => {
    const program = (host, kernels) => {
      const [input, out] = [host.allocate('u32', 2 ** 20), host.allocate('u32', 4096)];
      const args = [input, out, 4000, 500, input.length - 1];
      host.launch(kernels.stirs_then_gathers, { grid: out.length, workgroup: 256, args });
    };
    const { estimate } = await compare(program, { set: { 'l2.size': '8MiB' } }, { error: 0.08 });
    expect(estimate.stats['dram.readBytes'] / 2 ** 22).to.be.closeTo(1, 0.1);
  });

  it('returns to timing when the same code stops reusing its data', async () => {
    const { stats } = await sampled((host, kernels) => {
      const [input, out] = [host.allocate('u32', 2 ** 24), host.allocate('u32', 2 ** 21)];
      host.launch(kernels.rereads_then_streams, { grid: out.length, workgroup: 256, args: [input, out] });
    });
    // The change can come in the middle of a round, which is a twentieth of this launch.
    expect(stats['l1v.hitRate']).to.be.closeTo(0.5, 0.07);
  });

  it('keeps private memory', () =>
    compare(async (host, kernels) => {
      const out = host.allocate('u32', 200 * 64);
      host.launch(kernels.private_counts, { grid: out.length, workgroup: 64, args: [out, 160] });
      await expectValues(out, (item) => {
        let [value, sum] = [item, 0];
        for (let draw = 0; draw < 160; draw++) {
          value = stir(value, 4);
          if ((draw * 7) % 32 === 5) sum += value;
        }
        return sum >>> 0;
      });
    }));

  it('runs each work-group once where the edge of the grid cuts some short', () =>
    compare(async (host, kernels) => {
      const out = host.allocate('u32', 300 * 1500);
      host.launch(kernels.stirs, { grid: [300, 1500], workgroup: [256, 1], args: [out, 30, 0] });
      await expectValues(out, (item) => stir(item, 30));
    }));

  it('works on a GPU of several dies', () =>
    compare(stirs(2400, 150), { config: 'mi300x', set: { 'cu.count': 1 } }, { timedShare: 0.5 }));

  it('works with another compute unit', () =>
    compare(passRound(6, 1200), { set: { cu: { use: 'fixed-ipc-compute-unit', count: 4 } } }));

  it('works on each GPU of a launch that is spread', () =>
    compare(stirs(3200, 180), { set: { gpus: 2, 'commandProcessor.unifyGpus': true } }, { error: 0.08 }));

  it('repeats bit for bit', async () => {
    const [first, second] = [await sampled(passRound(100, 40)), await sampled(passRound(100, 40))];
    expect(first.estimated).to.equal(true);
    expect({ ...first, host: undefined }).to.deep.equal({ ...second, host: undefined });
  });

  it('lets a kernel read a clock that includes the skipped time', async () => {
    let cycles;
    const report = await sampled(async (host, kernels) => {
      const [out, readings] = [host.allocate('u32', 16 * 64), host.allocate('u64', 16)];
      host.launch(kernels.timed_stirs, { grid: out.length, workgroup: 64, args: [out, readings, 20_000] });
      cycles = Math.max(...Array.from(await readings.read(), Number));
    });
    expect(report.estimated).to.equal(true);
    expect(cycles / kernelNsOf(report)).to.be.closeTo(1, 0.05);
  });

  it('reports a fault in a part that it skips', async () => {
    const error = await rejection(
      sampled((host, kernels) => {
        host.launch(kernels.stirs, { grid: 64 * 9000, workgroup: 64, args: [host.allocate('u32', 64 * 4096), 30, 0] });
      }),
    );
    expect(error).to.be.instanceOf(SimulationError);
    expect(error.message).to.include('Memory fault in stirs').and.include('work-group (4096,0,0)');
  });
});

describe('automatic sampling under a plugin that orders the work-groups', () => {
  const backwards = definePolicy(WorkGroupOrderPolicy, {
    name: 'backwards',
    description: 'Starts with the last work-group.',
    create: () => ({ workGroupAt: (position, { workGroupCount }) => workGroupCount - 1 - position }),
  });
  const bindings = { 'dispatcher.order': backwards };

  it('skips inside long work-groups', () => compare(passRound(36, 200), { bindings }, { timedShare: 0.5 }));

  it('times short ones in full, and says so', async () => {
    const { estimated, kernels } = await sampled(stirs(3000, 30), { bindings });
    expect(estimated).to.equal(false);
    expect(kernels[0].samplingNote).to.include("the grid's order");
  });
});

describe('automatic sampling of kernels that wait for each other', () => {
  it('ends a chain of work-groups', async () => {
    await sampled(async (host, kernels) => {
      const [sums, out] = [host.allocate('u32', 1500), host.allocate('u32', 1500 * 64)];
      host.launch(kernels.chain, { grid: out.length, workgroup: 64, args: [sums, out, 70] });
      await expectValues(sums, (group) => group + 1);
      await expectValues(out, (item) => stir(item, 70));
    });
  });

  it('estimates groups that all meet', () =>
    compare(
      async (host, kernels) => {
        const [arrivals, out] = [host.allocate('u32', 1), host.allocate('u32', 16 * 64)];
        host.launch(kernels.meetings, { grid: out.length, workgroup: 64, args: [arrivals, out, 3, 7000] });
        await expectValues(out, (item) => stir(item, 21_000));
      },
      {},
      { error: 0.08, timedShare: 0.6 },
    ));
});

describe('what automatic sampling times in full', () => {
  const launch = (host, kernels, stream?, kind = 'device') => {
    const out = host.allocate('u32', 64 * 16, { kind });
    (stream ?? host).launch(kernels.stirs, { grid: out.length, workgroup: 64, args: [out, 5000, 0] });
  };

  async function expectExact(program, reason: string) {
    const [full, report] = [await run(program), await sampled(program)];
    expect([report.estimated, report.simulatedNs]).to.deep.equal([false, full.simulatedNs]);
    expect(report.kernels[0].samplingNote).to.include(reason);
  }

  it('kernels that share a GPU', () =>
    expectExact((host, kernels) => {
      for (const stream of [host.createStream(), host.createStream()]) launch(host, kernels, stream);
    }, 'other kernels share its GPU'));

  it('a process that has managed memory', () =>
    expectExact((host, kernels) => launch(host, kernels, undefined, 'managed'), 'managed memory'));

  it('a kernel that another process may join', () =>
    expectExact(async (host, kernels, simulation) => {
      const other = simulation.createProcess();
      launch(host, kernels);
      void other.sleep(1e7);
    }, 'another process'));
});

describe('automatic sampling across launches', () => {
  /** Launches of one kernel and one shape, which differ only in their arguments. */
  function gathers(variants: readonly { stride: number; reads: number }[]) {
    return async (host, kernels) => {
      const [input, out] = [host.upload(new Uint32Array(2 ** 16).fill(3)), host.allocate('u32', 2048)];
      for (const { stride, reads } of variants) {
        host.launch(kernels.gathers, { grid: 2048, workgroup: 64, args: [input, out, stride, reads, 2 ** 16 - 1] });
        await expectValues(out, () => 3 * reads);
      }
    };
  }
  const times = (count: number, ...variants) => Array.from({ length: count }, () => variants).flat();

  it('tells launches apart by their addresses and by their work', async () => {
    const variants = times(20, { stride: 1, reads: 20 }, { stride: 8, reads: 20 }, { stride: 1, reads: 40 });
    const { full, estimate } = await compare(gathers(variants));
    estimate.kernels.forEach((kernel, index) => {
      const exact = full.kernels[index];
      expect(kernelNsOf({ kernels: [kernel] }) / kernelNsOf({ kernels: [exact] })).to.be.closeTo(1, 0.05);
      expect(kernel.stats['l1v.reads']).to.equal(exact.stats['l1v.reads']);
    });
    expect(estimate.stats['commandProcessor.dispatches']).to.equal(60);
  });

  it('does not repeat the misses of a launch whose input a repeat has written', async () => {
    const { kernels: launches } = await sampled((host, kernels) => {
      const buffers = Array.from({ length: 13 }, () => host.allocate('u32', 2048));
      for (const [step, out] of buffers.slice(1).entries()) {
        host.launch(kernels.gathers, { grid: 2048, workgroup: 64, args: [buffers[step], out, 1, 60, 2047] });
      }
    });
    expect(launches.slice(3, -1).some(({ estimated }) => !estimated)).to.equal(true);
    expect(launches.at(-1)!.estimated).to.equal(true);
    expect(launches.at(-1)!.stats['dram.readBytes'] ?? 0).to.be.below(2048);
  });

  it('times a launch that it has probed and does not know, as full timing would', async () => {
    const program = gathers([...times(5, { stride: 1, reads: 30 }), { stride: 4, reads: 25 }]);
    const [full, report] = [await run(program), await sampled(program)];
    expect(report.kernels.at(-1)!.estimated).to.equal(undefined);
    expect(kernelNsOf({ kernels: report.kernels.slice(-1) })).to.equal(kernelNsOf({ kernels: full.kernels.slice(-1) }));
  });

  it('replays a probed work-group with its barriers', async () => {
    const program = async (host, kernels) => {
      for (let rounds = 30; rounds > 0; rounds -= 4) await passRound(3, rounds)(host, kernels);
    };
    const [full, report] = [await run(program), await sampled(program)];
    expect(report.stats['cu.instructions']).to.equal(full.stats['cu.instructions']);
    expect(kernelNsOf(report) / kernelNsOf(full)).to.be.closeTo(1, 0.02);
  });
});
