import { expect } from 'chai';
import {
  Copy,
  defineComponent,
  InputError,
  locationOf,
  MemoryProtocol,
  MemoryReply,
  requester,
  responder,
} from 'gcnsim/component';
import { mount } from 'gcnsim/testing';
import { atomic, lines, read, write } from '../../support/memory-bench.ts';
import { KIB, mountPaging } from '../../support/paging-bench.ts';
import { rejection } from '../../support/simulate.ts';

// PCIe moves a byte in each cycle and takes 100. Direct links move 4, and take 10.
const rdma = { bandwidth: '4GB/s', latency: '10ns', chunkSize: '1KiB' };
const ring = [1, -1].map((step) => `gpu[g].rdma.out -> gpu[(g + ${step}) % gpus].rdma.in`);

/** Takes a cycle each way. Where it has a choice, it goes by the names of its peers. */
const passer = defineComponent({
  name: 'passer',
  description: '',
  ports: {
    in: responder(MemoryProtocol, '', { many: true, capacity: 1000 }),
    out: requester(MemoryProtocol, '', { many: true }),
  },
  create: ({ ports }) => {
    ports.in.messages.subscribe((request) => {
      const { connections } = ports.out;
      const owner = connections.find(({ peer }) => peer.path.startsWith(`gpu${locationOf(request.lines[0])}.`));
      (owner ?? connections.at(-1)).send(request.forward());
    });
    ports.out.messages.subscribe(({ request: { parent } }) => ports.in.reply(parent, new MemoryReply(parent)));
  },
});

function setUp(entries = {}, options = {}) {
  return mountPaging(
    { driver: { translation: 'ideal' }, ...entries, rdma: { ...rdma, ...entries.rdma } },
    { gpus: 4, ...options },
  );
}

/** Each is `[source, destination, bytes]`, and goes to the rdma of its source, or else of its destination. */
async function copyCycles(bench, ...copies) {
  const requests = copies.map((copy) => new Copy(...copy));
  for (const copy of requests)
    bench.neighbour('dma', copy.source === 'host' ? copy.destination : copy.source).send(copy);
  expect(await bench.run()).to.answerEveryRequest();
  return requests.map((copy) => bench.latencyCycles(copy));
}

describe('links', () => {
  describe('remote accesses', () => {
    const remoteLines = (bench, count) =>
      lines(count, 64, bench.allocations.add('device', 4 * KIB, { gpu: 1 }).address);

    it("go through the switch to the owner's memory", async () => {
      const bench = setUp();
      const addresses = remoteLines(bench, 2);
      await bench.runInTurn(
        read(addresses),
        write(addresses, { masks: [0xff, 1] }),
        atomic(addresses[0], { masks: [3] }),
      );
      expect(bench.trace).to.have.flow(
        'gpu0.tlb -> gpu0.rdma: Atomic',
        'gpu0.rdma -> pcie: Atomic',
        'pcie -> gpu1.rdma: Atomic',
        'gpu1.rdma -> gpu1.served: Atomic',
        'gpu0.rdma -> gpu0.tlb: AtomicDone',
      );
      expect(bench.statistics('rdma')).to.include({ readBytes: 128, writeBytes: 18, atomicBytes: 4, servedBytes: 150 });
    });

    it('pay for their headers both ways and their data one way, on each link', async () => {
      for (const headerSize of [0, 16]) {
        const bench = setUp({ pcie: { headerSize } });
        const addresses = remoteLines(bench, 2);
        const onLinks = 2 * (100 + 2 * headerSize) + 2 * (100 + 2 * headerSize + 128);
        const cycles = onLinks + 1 + 20 + 1;
        expect(await bench.latenciesInTurn(read(addresses), write(addresses))).to.deep.equal([cycles, cycles]);
      }
    });

    it('are limited to queueDepth at a time', async () => {
      const bench = setUp({ rdma: { queueDepth: 1 } });
      const [first, second] = await bench.latencies(...remoteLines(bench, 2).map((line) => read(line)));
      expect(second).to.equal(2 * first);
    });
  });

  describe('copies', () => {
    const SIZE = 64 * KIB;
    /** The last chunk crosses the second link too, its answer both, and the reply takes a cycle. */
    const VIA_SWITCH = KIB + 4 * 100 + 1;

    it('take their size over the bandwidth, plus latency', async () => {
      for (const copy of [
        [0, 1],
        [2, 'host'],
        ['host', 3],
      ]) {
        expect(await copyCycles(setUp(), [...copy, SIZE])).to.deep.equal([SIZE + VIA_SWITCH]);
      }
      const [slow] = await copyCycles(setUp({ pcie: { bandwidth: '500MB/s', latency: '1us' } }), [0, 1, SIZE]);
      expect(slow).to.equal(2 * (SIZE + KIB) + 4 * 1000 + 1);
      expect(await copyCycles(setUp(), [0, 1, 0], [2, 3, 10])).to.deep.equal([1, 2 * 10 + 4 * 100 + 1]);
    });

    it('share a link in one direction, and not with the other direction or other pairs', async () => {
      const slowest = async (...copies) =>
        Math.max(...(await copyCycles(setUp(), ...copies.map((copy) => [...copy, SIZE]))));
      expect(await slowest([0, 1], [2, 3], [1, 0])).to.equal(SIZE + VIA_SWITCH);
      expect(await slowest([0, 1], [0, 2])).to.equal(2 * SIZE + VIA_SWITCH);
      expect(await slowest([0, 1], [2, 1])).to.equal(2 * SIZE + VIA_SWITCH);
      expect(await slowest(['host', 1], ['host', 2])).to.equal(2 * SIZE + VIA_SWITCH);
    });

    it('take the shortest way over direct links, and the switch only where there is none', async () => {
      const direct = (hops) => (SIZE + (hops - 1) * KIB) / 4 + 2 * hops * 10 + 1;
      const bench = setUp({}, { gpus: 6, connections: ring });
      for (const [destination, hops] of [
        [1, 1],
        [5, 1],
        [4, 2],
        [3, 3],
      ]) {
        expect(await copyCycles(bench, [0, destination, SIZE])).to.deep.equal([direct(hops)]);
      }
      expect(bench.statistics('pcie').linkBytes).to.equal(0);
      expect(await copyCycles(bench, [0, 'host', SIZE])).to.deep.equal([SIZE + VIA_SWITCH]);
    });

    it('take the faster of two switches', async () => {
      const fast = { use: 'pcie-switch', in: 'system', bandwidth: '2GB/s', latency: '100ns' };
      const bench = setUp({ fast }, { connections: ['rdma.out -> fast.in', 'fast.out -> rdma.in'] });
      expect(await copyCycles(bench, [0, 1, SIZE])).to.deep.equal([(SIZE + KIB) / 2 + 4 * 100 + 1]);
      expect(await copyCycles(bench, [0, 'host', SIZE])).to.deep.equal([SIZE + VIA_SWITCH]);
    });

    it("pass a plugin's component on a link, which keeps its speed", async () => {
      for (const between of [
        ['rdma.out', 'pcie'],
        ['pcie.out', 'rdma'],
      ]) {
        for (const copy of [
          [0, 1],
          ['host', 1],
        ]) {
          const bench = setUp({ passer: { use: 'passer', in: 'gpu', between } }, { plugins: [passer] });
          const passes = copy[0] === 'host' && between[0] === 'pcie.out' ? 0 : 1;
          expect(await copyCycles(bench, [...copy, SIZE])).to.deep.equal([SIZE + VIA_SWITCH + 2 * passes]);
        }
      }
    });

    it("pass a plugin's own switch, over links that are timed as direct ones", async () => {
      const bench = setUp({ pcie: { use: 'passer', bandwidth: undefined, latency: undefined } }, { plugins: [passer] });
      expect(await copyCycles(bench, [0, 2, SIZE])).to.deep.equal([SIZE / 4 + 2 * (10 + 1) + 1]);
    });

    it('name a destination that no link leads to', async () => {
      const bench = mount('rdma', { neighbours: { dma: 'copies' }, config: { gpus: 2 } });
      const error = await rejection(bench.run(new Copy(0, 1, 1)));
      expect(error).to.be.instanceOf(InputError).and.have.property('message').that.contains('from gpu0.rdma to GPU 1');
    });
  });
});
