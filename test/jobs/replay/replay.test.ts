import { copyFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect } from 'chai';
import { createSimulation } from '../../../src/index.ts';
import { Recorder } from '../../../src/jobs/replay/recorder.ts';
import { Recording } from '../../../src/jobs/replay/recording.ts';
import { replay, Unreplayable } from '../../../src/jobs/replay/replay.ts';
import { createPollPacer } from '../../../src/runtime/platform/poll-pacer.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { kernelFile, kernelsOf, rejection } from '../../support/simulate.ts';

// Another clock stands for the other programs: it moves the end of every kernel.
const [SLOW, FAST] = [{ clock: '250MHz' }, { clock: '1GHz' }];

async function timeOf(set, run) {
  const simulation = await createSimulation({ set: { 'cu.count': 1, ...set } });
  const [outcome] = await simulation.runProcesses([{ name: 'program', run }]);
  simulation.close();
  if (outcome.status === 'rejected') throw outcome.reason;
  return simulation.report().processes[0].endNs;
}

async function replayed(program, recordedOn, replayedOn) {
  const recording = new Recording();
  await timeOf(recordedOn, (host) => {
    const recorder = new Recorder(host, recording);
    return program(recorder.host, recorder.pacePoll);
  });
  return timeOf(replayedOn, (host) => replay(recording, host));
}

const direct = (program, set) => timeOf(set, (host) => program(host, createPollPacer(host)));

async function startWork(host, steps = 300) {
  const stream = host.createStream();
  const args = [host.allocate('u32', 64), steps];
  stream.launch((await kernelsOf(host)).churn, { grid: 64, workgroup: 64, args });
  return stream;
}

describe('the replay of a recorded process', () => {
  const folder = scratchFolder();

  async function expectRefusal(program, reason, sets = [SLOW, FAST]) {
    const error = await rejection(replayed(program, ...sets));
    expect(error).to.be.instanceOf(Unreplayable).and.to.have.property('message').that.contains(reason);
  }

  it('takes fewer or more turns of a polling loop, as the program would', async () => {
    const program = async (host, pacePoll) => {
      const stream = await startWork(host);
      do pacePoll(true);
      while (!(await stream.query()));
      pacePoll(false);
      const event = (await startWork(host)).record();
      while (!(await event.query())) await host.sleep(700);
    };
    const [slowNs, fastNs] = [await direct(program, SLOW), await direct(program, FAST)];
    expect(slowNs).to.be.above(2 * fastNs);
    expect([await replayed(program, FAST, SLOW), await replayed(program, SLOW, FAST)]).to.deep.equal([slowNs, fastNs]);
  });

  it('keeps thousands of calls, and a module whose file is gone', async () => {
    const program = async (host) => {
      copyFileSync(kernelFile('queues'), folder.path('brief.hsaco'));
      const module = await host.loadModule(folder.path('brief.hsaco'));
      rmSync(folder.path('brief.hsaco'));
      for (let call = 0; call < 10_000; call++) host.spend(call);
      host.nullStream().launch(module.kernel('empty'), { grid: 1, workgroup: 1, args: [] });
    };
    expect(await replayed(program, SLOW, FAST)).to.equal(await direct(program, FAST));
  });

  it('does not cut short a loop that goes on whatever the answer', () =>
    expectRefusal(async (host) => {
      const stream = await startWork(host);
      for (let turn = 0; turn < 500; turn++) await stream.query().then(() => host.sleep(1000));
    }, 'plain polling loop'));

  it('refuses threads whose calls overlap', () =>
    expectRefusal(async (host) => {
      const work = await startWork(host);
      await Promise.all([work.synchronize(), host.sleep(5)]);
    }, 'while another waits'));

  it('refuses a program that may have sized its buffers by the free memory', async () => {
    const sets = [{ memory: '1GiB' }, { memory: '2GiB' }];
    await expectRefusal(async (host) => host.allocate('u8', host.freeMemoryBytes() / 2 ** 20), 'free', sets);
    const triesTooMuch = async (host) => expect(() => host.allocate('u8', 1.5 * 2 ** 30)).to.throw('memory');
    await expectRefusal(triesTooMuch, 'an allocation that failed', sets);
  });

  it('refuses a recording that found no room, and lets the program finish', async () => {
    const usual = tmpdir();
    process.env.TMPDIR = '/proc';
    const program = async (host) => host.nullStream().copy(host.allocate('u8', 4), Uint8Array.of(1, 2, 3, 4));
    await expectRefusal(program, 'cannot be recorded').finally(() => (process.env.TMPDIR = usual));
  });
});
