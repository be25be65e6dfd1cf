import { expect } from 'chai';
import { addSlowdowns, createSimulation, InputError } from '../../../src/index.ts';
import { kernelsOf } from '../../support/simulate.ts';

const runOf = (...endsNs) => ({
  partial: false,
  simulatedNs: Math.max(...endsNs),
  processes: endsNs.map((endNs) => ({ startNs: 0, endNs })),
});

describe('slowdowns', () => {
  it('give the throughput and the fairness of a shared run', () => {
    const { processes, sharing } = addSlowdowns(runOf(200, 400), [runOf(100), runOf(100)]);
    expect(processes.map(({ aloneNs, slowdown }) => [aloneNs, slowdown]).flat()).to.deep.equal([100, 2, 100, 4]);
    expect(sharing).to.deep.equal({ systemThroughput: 0.75, meanSlowdown: 3, fairness: 0.5 });
  });

  it('are left out for a run that did not finish, and need a lone run of each process', () => {
    const report = addSlowdowns(runOf(200, 400), [runOf(100), { ...runOf(100), partial: true }]);
    expect(report.processes.map(({ slowdown }) => slowdown)).to.deep.equal([2, undefined]);
    expect(report).not.to.have.property('sharing');
    expect(() => addSlowdowns(runOf(1, 1), [runOf(1)])).to.throw(InputError, 'each of the 2');
  });

  it('show that two programs which each fill the GPU gain nothing from sharing it', async () => {
    const program = {
      name: 'churn',
      async run(host) {
        const { churn } = await kernelsOf(host);
        host.launch(churn, { grid: 5120, workgroup: 256, args: [host.allocate('u32', 5120), 200] });
      },
    };
    const run = async (...programs) => {
      const simulation = await createSimulation({ set: { 'cu.count': 1 } });
      await simulation.runProcesses(programs);
      return simulation.report();
    };
    const alone = await run(program);
    const slowdowns = addSlowdowns(await run(program, program), [alone, alone]).processes.map((each) => each.slowdown);
    // The second gets only the leftovers of the first.
    expect(slowdowns[0]).to.be.closeTo(1, 0.1);
    expect(slowdowns[1]).to.be.within(1.8, 2);
  });
});
