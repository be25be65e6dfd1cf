import { expect } from 'chai';
import { defineComponent, definePolicy, defineService, statistic } from 'gcnsim/component';
import { provide } from 'gcnsim/testing';
import { System } from '../../../src/assembly/system/system.ts';
import { DelayPolicy, loadToys, Pinged, runToys, toys } from '../../support/toy-components.ts';

/** Each of 2 GPUs has 3 dies, each with a client and its server. */
function dies(server = {}, client = {}, rest = {}) {
  return {
    gpus: 2,
    groups: { die: { count: 3 } },
    components: { a: { use: 'client', in: 'die', ...client }, b: { use: 'server', in: 'die', ...server } },
    connections: ['a.out -> b.in'],
    ...rest,
  };
}

const delay = (declaration) => definePolicy(DelayPolicy, { name: 'test', description: '', ...declaration });
const runWith = (declaration, options?) => runToys(dies({ delay: 'test' }), { more: [delay(declaration)], ...options });

describe('a system', () => {
  it("merges statistics over everything, a GPU or nothing, with its policies' too", async () => {
    const system = await runToys(dies({ delay: 'random' }, { pings: 5 }));
    expect(system.statistics().values()).to.include({ 'a.pongs': 30, 'b.delay.draws': 30, 'b.size': 6144 });
    expect(system.statistics(1).values()).to.include({ 'a.pongs': 15 });
    expect(system.instanceStatistics()['gpu1.b[2]']).to.deep.equal({ pings: 5, size: 1024, 'delay.draws': 5 });
  });

  it('repeats for a seed, and gives each instance its own random numbers', async () => {
    const lastCycles = async (seed) => {
      const instances = Object.values((await runToys(dies({ delay: 'random' }, {}, { seed }))).instanceStatistics());
      return instances.flatMap(({ lastCycle }) => lastCycle ?? []);
    };
    expect(await lastCycles(1))
      .to.deep.equal(await lastCycles(1))
      .and.not.deep.equal(await lastCycles(2));
    expect(new Set(await lastCycles(1)).size).to.equal(6);
  });

  it('runs each component on its own clock, or on that of its group', async () => {
    const lastCycle = async (config) => (await runToys(config)).statistics().values()['a.lastCycle'];
    expect(await lastCycle(dies())).to.equal(1 + 10);
    expect(await lastCycle(dies({ clock: '500MHz' }))).to.equal(2 + 20);
    expect((await runToys(dies({}, {}, { groups: { die: { clock: '2GHz' } } }))).engine.nowPs).to.equal(5500);
  });

  it('makes a service once for each of its group, with the services that it needs', async () => {
    const Root = defineService({ name: 'root', description: '' });
    const made = [];
    const Shared = defineService({
      name: 'shared',
      description: '',
      per: 'gpu',
      inject: { root: Root },
      create: ({ location, services }) => made.push(`${String(services.root)} in ${location.path}`),
    });
    const declaration = {
      inject: { shared: Shared },
      create: (_, { services }) => ({ cycles: () => 100 * services.shared }),
    };
    const system = await runWith(declaration, { services: [provide(Root, () => 'provided')] });
    expect(made).to.deep.equal(['provided in gpu0', 'provided in gpu1']);
    expect([0, 1].map((gpu) => system.statistics(gpu).values()['a.lastCycle'])).to.deep.equal([101, 201]);
    expect(await runWith(declaration).catch(String)).to.include('injects the service "root", which nothing provides');
  });

  it('shows an observer the events of the nearest instances', async () => {
    const watcher = defineComponent({
      name: 'watcher',
      description: '',
      statistics: { seen: statistic.counter('') },
      create: ({ observe, statistics }) => void observe(Pinged, 'b').subscribe(() => statistics.seen.add()),
    });
    for (const [group, path, seen] of [
      ['die', 'gpu0.w[0]', 1],
      ['gpu', 'gpu0.w', 3],
      ['system', 'w', 6],
    ]) {
      const config = dies();
      config.components.w = { use: 'watcher', in: group };
      expect((await runToys(config, { more: [watcher] })).instanceStatistics()[path]).to.deep.equal({ seen });
    }
  });

  it("merges all instances' events for the simulator itself", async () => {
    const system = new System(await loadToys(dies()));
    const cycles = [];
    system.events(Pinged).subscribe((cycle) => cycles.push(cycle));
    system.engine.advance();
    expect(cycles).to.deep.equal([1, 1, 1, 1, 1, 1]);
  });

  it('credits a kernel counter to its owner, and forgets what a warm-up counted', async () => {
    let lines;
    const system = await runWith({
      statistics: { lines: statistic.kernelCounter('') },
      create: (_, { statistics }) => {
        lines = statistics.lines;
        return { cycles: () => 1 };
      },
    });
    const launch = { tally: [0] };
    lines.addFor(launch, 3);
    const restore = system.saveStatistics();
    lines.addFor(undefined, 4);
    expect([system.kernelCounterKeys, launch.tally, lines.value]).to.deep.equal([['b.delay.lines'], [3], 7]);
    restore();
    expect(system.statistics().values()).to.include({ 'b.delay.lines': 3, 'a.pongs': 6 });
  });

  it('blames the observer of an event, and refuses an async create', async () => {
    const create = (_, { observe }) => {
      observe(Pinged).subscribe(() => JSON.parse('{'));
      return { cycles: () => 1 };
    };
    expect(await runWith({ create }).catch(String)).to.include('gpu0.b[0].delay (test) failed at 1 ns');
    expect(await runWith({ create: async () => ({}) }).catch(String)).to.include('create cannot be async');
  });

  it('creates a passive component when a message first reaches it, and one of its instances at once', async () => {
    const created = [];
    const lazy = { ...toys.server, name: 'lazy', passive: true };
    lazy.create = (context) => (
      created.push(`${context.location.path} at ${context.clock.cycle}`),
      toys.server.create(context)
    );
    const config = {
      components: { a: { use: 'client' }, b: { use: 'lazy', count: 4 }, idle: { use: 'client', pings: 0 } },
      connections: ['a.out -> b[2].in', 'idle.out -> b.in'],
    };
    const system = new System(await loadToys(config, { more: [lazy] }));
    const restore = system.saveStatistics();
    system.engine.advance();
    expect(created).to.deep.equal(['gpu0.b[0] at 0', 'gpu0.b[2] at 1']);
    expect(system.statistics().values()).to.include({ 'a.lastCycle': 11, 'b.pings': 1 });
    expect([1, 2].map((index) => system.instanceStatistics()[`gpu0.b[${index}]`].pings)).to.deep.equal([0, 1]);
    restore();
    expect(system.statistics().values()).to.include({ 'b.pings': 0 });
  });

  it('explains a deadlock by what components wait for, full ports and unanswered requests', async () => {
    const system = await runToys(dies({ stuck: true }, { pings: 3 }, { gpus: 1, groups: { die: {} } }));
    expect(system.describeWaits()).to.deep.equal([
      'gpu0.b: waits for a miracle',
      'gpu0.a.out -> gpu0.b.in is full',
      'gpu0.a.out -> gpu0.b.in has 2 unanswered requests',
    ]);
    expect((await runToys(dies())).describeWaits()).to.deep.equal([]);
  });

  it('cuts each sort of line in a deadlock short, so that every sort is seen', async () => {
    const lines = (await runToys(dies({ stuck: true }, { pings: 3 }, { gpus: 20 }))).describeWaits();
    expect(lines).to.have.length(18);
    expect(lines.filter((line) => line === '  and 55 more like it')).to.have.length(3);
  });
});
