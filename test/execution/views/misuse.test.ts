import { expect } from 'chai';
import { definePolicy, WorkGroupPartitionPolicy } from 'gcnsim/component';
import { runSample } from 'gcnsim/testing';
import { ComponentError } from '../../../src/base/errors.ts';
import { builtIns } from '../../../src/built-ins.ts';
import { pluginFiles } from '../../assembly/system/spies.ts';

const SITE = { computeUnit: 0 };
/** Several work-groups of several waves, with barriers. */
const SAMPLE = ['matrix-multiply', { m: 65, n: 65, k: 1 }] as const;

function issueAll({ waves }, onIssue = (_access) => {}) {
  while (waves.some(({ ended }) => !ended)) {
    for (const wave of waves) if (!wave.ended && !wave.waitsAtBarrier) onIssue(wave.issue(0));
  }
}

function runAll(group) {
  while (!group.ended) group.run(100, 0);
}

/** Does a whole kernel in no time, from its last work-group to its first. */
function finish({ launch, start, end, retire }, drive = runAll) {
  start();
  for (let index = launch.workGroupCount - 1; index >= 0; index--) drive(launch.startWorkGroup(index, SITE));
  end();
  retire();
}

function firstGroup({ start, launch }) {
  start();
  return launch.startWorkGroup(0, SITE);
}

describe('a plugin that drives work', () => {
  const fileOf = pluginFiles();

  /** Runs a sample, which checks its own result, with a plugin in the place of one built-in component. */
  function runWith(key: string, use: string, create, [sample, params, set]: readonly [string, any, any?] = SAMPLE) {
    const builtIn: any = builtIns.find(({ name }) => name === use);
    const plugin = { ...builtIn, name: 'mine', create: (context) => create(context, builtIn.create) };
    const config = { extends: 'r9nano', plugins: [fileOf([plugin])], components: { [key]: { use: 'mine' } } };
    return runSample(sample, { params, config, set: { 'cu.count': 1, ...set } });
  }

  function runPackets(handle) {
    return runWith('commandProcessor', 'command-processor', ({ services, pipeline }) => {
      const later = pipeline((packet) => (packet.kind === 'dispatch' ? handle(packet) : packet.retire()));
      services.work.takePackets((packet) => later.after(1, packet));
    });
  }

  async function expectRefusal(run: Promise<unknown>, reason: RegExp) {
    const error = await run.catch((thrown) => thrown);
    expect(error).to.be.instanceOf(ComponentError);
    expect(error.message)
      .to.match(/mine, from \S*spies\.js/)
      .and.match(reason);
  }

  it('can run work-groups in any order', () => runPackets((packet) => finish(packet)));

  it('can run a work-group after a look at its waves', () =>
    runPackets((packet) =>
      finish(packet, (group) => {
        expect(group.waves.map((wave) => ({ ...wave }).next.offset)).to.include(packet.launch.kernel.entryOffset);
        runAll(group);
      }),
    ));

  it('can issue instructions, and changes no result through their addresses', async () => {
    let parts = 0;
    const spoil = (access) => {
      for (const { addresses, lanes } of access?.parts.slice(0, access.partCount) ?? []) {
        for (const { buffer } of [addresses, lanes]) {
          expect(buffer.byteLength).to.be.at.most(64 * 8);
          new Uint8Array(buffer).fill(0xff);
        }
        parts++;
      }
    };
    await runPackets((packet) => finish(packet, (group) => issueAll(group, spoil)));
    expect(parts).to.be.above(0);
  });

  const MISUSES: Record<string, [(packet) => unknown, RegExp]> = {
    'a new grid size': [({ launch }) => (launch.gridSize[0] = 1), /read only property '0'/],
    'another kernel': [({ launch }) => (launch.kernel = {}), /read only property 'kernel'/],
    'a change to the descriptor': [({ launch }) => (launch.kernel.descriptor.mode = 0), /read only property 'mode'/],
    'an assignment to `ended`': [(packet) => (firstGroup(packet).waves[0].ended = true), /Cannot set property ended/],
    'a change to a decoded instruction': [
      (packet) => (firstGroup(packet).waves[0].next.decoded.mnemonic = 's_nop'),
      /read only property 'mnemonic'/,
    ],
    "a change to an opcode's flags": [
      (packet) => firstGroup(packet).waves[0].next.decoded.opcode.flags.add('branch'),
      /read-only set/,
    ],
    'a work-group that starts twice': [
      (packet) => firstGroup(packet).launch.startWorkGroup(0, SITE),
      /work-group 0 of \w+ was started twice/,
    ],
    'a work-group past the last': [
      (packet) => firstGroup(packet).launch.startWorkGroup(packet.launch.workGroupCount, SITE),
      /has no work-group 4: they go from 0 to 3/,
    ],
    'half a work-group': [(packet) => firstGroup(packet).launch.startWorkGroup(0.5, SITE), /no work-group 0.5/],
    'a work-group before the start': [({ launch }) => launch.startWorkGroup(0, SITE), /before its packet's start/],
    'a stray scratch offset': [
      (packet) => firstGroup(packet).launch.startWorkGroup(1, { computeUnit: 0, scratchOffsets: [-256] }),
      /scratch offset must be .* not -256/,
    ],
    'an issue after the end': [
      (packet) => {
        const group = firstGroup(packet);
        issueAll(group);
        group.waves[1].issue(0);
      },
      /wave 1 of work-group 0 of \w+ cannot issue: it has ended/,
    ],
    'an issue past a barrier': [
      (packet) => {
        for (const [wave] = firstGroup(packet).waves; !wave.ended;) wave.issue(0);
      },
      /cannot issue: it waits at a barrier/,
    ],
    'a run of an issued work-group': [
      (packet) => {
        const group = firstGroup(packet);
        group.waves[0].issue(0);
        group.run(1, 0);
      },
      /cannot be run: one of its waves has issued/,
    ],
    'an issue in a work-group that is run': [
      (packet) => {
        const group = firstGroup(packet);
        group.run(1, 0);
        group.waves[0].issue(0);
      },
      /cannot issue: its work-group is run/,
    ],
    'the next instruction of a wave that is run': [
      (packet) => {
        const group = firstGroup(packet);
        group.run(1, 0);
        return group.waves[0].next;
      },
      /has no next instruction/,
    ],
    'a retirement with work-groups left': [
      (packet) => {
        const group = firstGroup(packet);
        runAll(group);
        group.run(1, 0);
        packet.retire();
      },
      /cannot retire: only 1 of its 4 work-groups have run/,
    ],
    'an end while work-groups run': [(packet) => finish(packet, () => {}), /cannot end: only 0 of its 4/],
    'a retirement with no end': [(packet) => finish({ ...packet, end: () => {} }), /retire\(\) .* before end\(\)/],
    'a second retirement': [
      (packet) => {
        finish(packet);
        packet.retire();
      },
      /retire\(\) was called twice/,
    ],
  };
  for (const [what, [misuse, reason]] of Object.entries(MISUSES)) {
    it(`is refused ${what}`, () => expectRefusal(runPackets(misuse), reason));
  }

  it('is refused a second completion of a transfer', () => {
    const create = ({ services, pipeline }) => {
      const later = pipeline(({ complete }) => [complete(), complete()]);
      services.work.takeTransfers((transfer) => later.after(1, transfer));
    };
    const run = runWith('dma', 'dma', create, ['multi-gpu-multiply', SAMPLE[1], { gpus: 2 }]);
    return expectRefusal(run, /complete\(\) was called twice on a peer transfer/);
  });

  it('is refused a second end of a prefetch', () => {
    const create = (context, driver) => {
      const later = context.pipeline((done) => [done(), done()]);
      const hooks = driver(context);
      context.services.allocations.takePrefetches((_range, _destination, done) => later.after(1, done));
      return hooks;
    };
    const run = runWith('driver', 'driver', create, ['unified-memory', { length: 2048, rounds: 1, prefetch: 1 }]);
    return expectRefusal(run, /done\(\) was called twice on a prefetch/);
  });

  it('is refused a second retirement of a barrier', () => {
    const create = ({ services, pipeline }) => {
      const later = pipeline((packet) =>
        packet.kind === 'dispatch' ? finish(packet) : [packet.retire(), packet.retire()],
      );
      services.work.takePackets((packet) => later.after(1, packet));
    };
    const run = runWith('commandProcessor', 'command-processor', create, [
      'multi-gpu-multiply',
      SAMPLE[1],
      { gpus: 2 },
    ]);
    return expectRefusal(run, /retire\(\) was called twice on a barrier packet/);
  });

  it('cannot drop work-groups from a launch that it spreads', () => {
    const partOf = (_, launch) => --launch.workGroupCount % 2;
    const plugin = definePolicy(WorkGroupPartitionPolicy, {
      name: 'mine',
      description: '',
      create: () => ({ partOf }),
    });
    const run = runSample('multi-gpu-multiply', {
      params: { ...SAMPLE[1], spread: 1 },
      config: { extends: 'r9nano', plugins: [fileOf([plugin])] },
      set: { gpus: 2, 'cu.count': 1, 'commandProcessor.partition': 'mine' },
    });
    return expectRefusal(run, /read only property 'workGroupCount'/);
  });
});
