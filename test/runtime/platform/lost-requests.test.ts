import { expect } from 'chai';
import { createSimulation, SimulationError } from '../../../src/index.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { kernelsOf } from '../../support/simulate.ts';

/** With its first request, the asker sends a prefetch that nobody waits for. The memory treats that as it is told. */
const PLUGIN = `
import { defineComponent, MemoryProtocol, MemoryReply, MemoryRequest, parameter, requester, responder } from 'gcnsim/component';
const ports = { upper: responder(MemoryProtocol, '', { many: true }), lower: requester(MemoryProtocol, '') };
export const asker = defineComponent({
  name: 'asker', description: '', ports,
  create: ({ ports: { upper, lower } }) => {
    let hasAsked = false;
    upper.messages.subscribe((request) => {
      lower.send(request.forward());
      if (!hasAsked) lower.send(new MemoryRequest('Read', request.lines, 64, { ...request.origin, kind: 'prefetch' }));
      hasAsked = true;
    });
    lower.messages.subscribe(({ request: { parent } }) => parent && upper.reply(parent, new MemoryReply(parent)));
  },
});
export const memory = defineComponent({
  name: 'moody-memory', description: '', ports: { upper: ports.upper },
  parameters: { prefetches: parameter.choice('', ['soon', 'late', 'never', 'twice']) },
  create: ({ ports: { upper }, parameters: { prefetches } }) => {
    const delays = { soon: [1], late: [1e9], never: [], twice: [1, 2] }[prefetches];
    upper.messages.subscribe((request) => {
      for (const delay of request.origin.kind === 'prefetch' ? delays : [1]) upper.reply(request, new MemoryReply(request), delay);
    });
  },
});`;

describe('a request that nobody waits for', () => {
  const folder = scratchFolder();

  async function simulationWith(prefetches) {
    const components = {
      cu: { count: 1 },
      asker: { use: 'asker', between: ['l2', 'dram'] },
      dram: { use: 'moody-memory', prefetches },
    };
    return createSimulation({ config: { extends: 'r9nano', plugins: [folder.write('moody.js', PLUGIN)], components } });
  }

  async function churn(host) {
    host.launch((await kernelsOf(host)).churn, { grid: 64, workgroup: 64, args: [host.allocate('u32', 64), 1] });
    await host.synchronize();
  }

  async function run(prefetches) {
    const simulation = await simulationWith(prefetches);
    const [outcome] = await simulation.runProcesses([{ name: 'churn', run: churn }]);
    return { error: outcome.status === 'rejected' && outcome.reason, report: simulation.report() };
  }

  it('may be answered after the program has ended, at no cost in time', async () => {
    const [soon, late] = [await run('soon'), await run('late')];
    expect([soon.error, late.error, late.report.partial]).to.deep.equal([false, false, false]);
    expect(late.report.simulatedNs).to.equal(soon.report.simulatedNs);
  });

  it('fails the run if it is never answered', async () => {
    const { error, report } = await run('never');
    expect(error).to.be.instanceOf(SimulationError);
    expect(error.message).to.include('gpu0.asker.lower -> gpu0.dram.upper has 1 unanswered request');
    expect(report.partial).to.equal(true);
  });

  it('fails the run, in the name of whoever replied, if it is answered twice', async () => {
    const { error } = await run('twice');
    expect(error.message).to.include('moody-memory').and.include('gpu0.dram.upper replied twice to Read');
  });

  it('makes the report partial even if no process exits', async () => {
    const simulation = await simulationWith('never');
    await churn(simulation.createProcess());
    expect(simulation.report().partial).to.equal(true);
  });
});
