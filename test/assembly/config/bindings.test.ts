import { expect } from 'chai';
import { createSimulation, InputError } from 'gcnsim';
import {
  defineComponent,
  definePolicy,
  MemoryProtocol,
  MemoryReply,
  Outbox,
  parameter,
  ReplacementPolicy,
  responder,
} from 'gcnsim/component';
import { mount, read, runSample } from 'gcnsim/testing';

/** Always evicts one way, and notes which instances it was built for. */
function fixedWay(builtFor: string[] = []) {
  return definePolicy(ReplacementPolicy, {
    name: 'fixed-way',
    description: 'For tests.',
    parameters: { way: parameter.integer('The victim.', { default: 0 }) },
    create: (_, { parameters, location }) => {
      builtFor.push(`${location.path} ${parameters.way}`);
      return { touch: () => {}, victim: () => parameters.way };
    },
  });
}

async function refusalOf(bindings) {
  const error = await createSimulation({ bindings }).then(
    () => undefined,
    (thrown) => thrown,
  );
  expect(error).to.be.instanceOf(InputError);
  return error.message;
}

describe('bindings', () => {
  it("build a policy in place of the config's, for each instance, with parameters from `set`", async () => {
    const builtFor: string[] = [];
    const simulation = await createSimulation({
      bindings: { 'l1v.replacement': fixedWay(builtFor) },
      set: { 'cu.count': 2, 'l1v.replacement.way': 3 },
    });
    expect(builtFor).to.deep.equal(['gpu0.l1v[0] 3', 'gpu0.l1v[1] 3']);
    expect(simulation.report().config.components.l1v.replacement).to.deep.equal({ use: 'fixed-way', way: 3 });
    simulation.close();
  });

  it("build a component in place of the config's", async () => {
    let requests = 0;
    const counting = defineComponent({
      name: 'counting-memory',
      description: 'For tests.',
      ports: { upper: responder(MemoryProtocol, 'Requests.', { many: true }) },
      create: ({ ports }) => {
        const replies = new Outbox(ports.upper);
        ports.upper.messages.subscribe((request) => {
          requests++;
          replies.reply(request, new MemoryReply(request), 1);
        });
      },
    });
    const { trace } = await runSample('fir', { params: { length: 64 }, bindings: { dram: counting } });
    expect(requests).to.be.above(0);
    expect(trace.messages.filter(({ to, role }) => to.includes('dram') && role === 'request')).to.have.length(requests);
  });

  it('work on the bench', async () => {
    const hitsWith = async (bindings) => {
      const bench = mount('cache', { parameters: { size: 128, ways: 2 }, bindings });
      // The third line evicts the second under LRU, and the first if way 0 always goes.
      await bench.runInTurn(read(0), read(64), read(0), read(128), read(0));
      return bench.statistics().hits;
    };
    expect([await hitsWith({}), await hitsWith({ 'cache.replacement': fixedWay() })]).to.deep.equal([2, 1]);
  });

  it('refuse a key that the config lacks, and a definition of the wrong kind', async () => {
    expect(await refusalOf({ 'l1w.replacement': fixedWay() })).to.match(/^bindings .*no component .*"l1w"/);
    expect(await refusalOf({ l1v: fixedWay() })).to.include('l1v: expected a component');
    expect(await refusalOf({ 'l1v.replacement': 'lru' })).to.include('expected a policy');
    expect(await refusalOf({ 'cu.scheduler': fixedWay() })).to.include('There is one of the kind replacement');
    expect(await refusalOf(null)).to.include('expected keys with definitions');
  });
});
