import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { defineComponent, defineEvent, MemoryProtocol, MemoryReply, responder, statistic } from 'gcnsim/component';
import { mount, read, runSample } from 'gcnsim/testing';
import { Observable } from 'rxjs';
import { loadConfig } from '../../../src/assembly/config/load-config.ts';
import { builtIns } from '../../../src/built-ins.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

const api = readFileSync(new URL('../../compatibility/api.txt', import.meta.url), 'utf8');
const declaredMembers = new Map<string, string[]>();
for (const [, type, name] of api.matchAll(/^component: (\w+) > (?:readonly |get |abstract )*(?!constructor)(\w+)/gm))
  declaredMembers.set(type, [...(declaredMembers.get(type) ?? []), name]);

/** The types under which plugins know the simulator's own classes. */
const TYPES = {
  Banks: 'DramChannel',
  BufferRecord: 'BufferAllocation',
  BufferRegistry: 'Allocations',
  Gpu: 'DeviceWork',
  Instance: 'Location_2',
  Line: 'LineAccess',
  PageEntry: 'Page',
  ResolvedConfig: 'ConfigView',
  RunningLaunch: 'KernelLaunch',
  RunningWave: 'Wavefront',
  RunningWorkGroup: 'WorkGroup',
  SystemPageTables: 'PageTables',
};
/** What a component keeps in a message, what belongs to other components, and the caches' own service. */
const NOT_FOLLOWED = ['state', 'peer', 'owner', 'parent', 'residency', 'workspace'];

function inheritedNames(value): string[] {
  const holder = Object.getPrototypeOf(value);
  if (holder === null || holder === Object.prototype) return [];
  return [...Object.getOwnPropertyNames(holder).filter((name) => name !== 'constructor'), ...inheritedNames(holder)];
}

/** The members that the API declares for an object, or else all that it has. */
function membersOf(value): string[] {
  if (value instanceof Observable) return ['subscribe', 'pipe'];
  const type = 'row' in value ? 'DramAccess' : (TYPES[value.constructor.name] ?? value.constructor.name);
  const declared = declaredMembers.get(type);
  if (declared === undefined) return [...Object.keys(value), ...inheritedNames(value)];
  // A port with several connections has neither of these, and says so.
  const lacking = type === 'Port' && value.connections.length !== 1 ? ['connection', 'canSend'] : [];
  return declared.filter((name) => name in value && !lacking.includes(name));
}

/** Finds the members that a spread would lose, or that need their object as `this`. */
class Audit {
  readonly faults = new Set<string>();
  readonly calledKinds = new Set<string>();
  private readonly seen = new WeakSet();
  private readonly checksByClass = new Map();

  check(value) {
    if (typeof value !== 'object' || value === null || this.seen.has(value) || ArrayBuffer.isView(value)) return;
    if (Array.isArray(value)) return value.slice(0, 4).forEach((item) => this.check(item));
    const checks = this.checksByClass.get(value.constructor) ?? 0;
    if (value instanceof Map || value instanceof Set || (checks > 200 && value.constructor !== Object)) return;
    this.checksByClass.set(value.constructor, checks + 1);
    this.seen.add(value);
    const copy = { ...value };
    for (const name of membersOf(value)) {
      const [label, member] = [`${value.constructor.name}.${name}`, copy[name]];
      if (!(name in copy)) this.faults.add(`${label} is lost`);
      else if (typeof member !== 'function') this.check(NOT_FOLLOWED.includes(name) ? undefined : member);
      else if (/^\*?\w+\(.*\bthis\b/s.test(String(member))) this.faults.add(`${label} needs its object`);
    }
  }

  /** A built-in definition as a plugin, which gets only copies of its setup and its context. */
  spyOn(definition) {
    const name = `spy-${definition.name}`;
    if (definition.defines === 'component') {
      const create = (context) => {
        this.check(context);
        for (const { messages } of Object.values<any>(context.ports)) messages.subscribe((each) => this.check(each));
        for (const { subscribe } of Object.values<any>(context.events)) subscribe((each) => this.check(each));
        return definition.create({ ...context });
      };
      return { ...definition, name, create };
    }
    const create = (setup, context) => {
      this.check(setup);
      this.check(context);
      const policy = definition.create(setup, { ...context });
      const spy = Object.create(policy);
      for (const key of [...Object.keys(policy), ...inheritedNames(policy)]) {
        if (typeof policy[key] !== 'function') continue;
        spy[key] = (...values) => {
          this.calledKinds.add(definition.kind.name);
          for (const each of values) this.check(each);
          return policy[key](...values);
        };
      }
      return spy;
    };
    return { ...definition, name, create };
  }
}

const RUNS = [
  {
    sample: 'unified-memory',
    params: { length: 2048, shift: 512, rounds: 2 },
    set: {
      gpus: 2,
      'cu.count': 2,
      'l2.storage': 'base-delta',
      'l1v.prefetch': 'next-line',
      'driver.managedPageSize': '4KiB',
    },
  },
  {
    sample: 'unified-memory',
    params: { length: 8192, shift: 0, rounds: 1 },
    set: { 'cu.count': 4, memory: '1MiB', 'driver.managedPageSize': '4KiB', 'dram.channels': 1 },
  },
  {
    sample: 'private-array',
    params: { length: 64, draws: 4 },
    set: { 'cu.count': 1, 'privateSegment.registerLimit': 6 },
  },
];

describe('what plugins are handed', () => {
  const folder = scratchFolder();
  after(() => delete globalThis.spiedDefinitions);

  /** The same GPU, with each component or each policy replaced by a plugin that does the same. */
  async function spiedConfig(audit: Audit, what: 'component' | 'policy', set) {
    globalThis.spiedDefinitions = builtIns.filter(({ defines }) => defines === what).map((each) => audit.spyOn(each));
    const resolved = await loadConfig('r9nano', { builtIns, set });
    const config: any = resolved.toJSON();
    for (const [name, entry] of Object.entries<any>(config.components)) {
      if (what === 'component') entry.use = `spy-${entry.use}`;
      else {
        for (const slot of Object.keys(resolved.components.get(name)!.policies)) {
          entry[slot] = entry[slot].use ? { ...entry[slot], use: `spy-${entry[slot].use}` } : `spy-${entry[slot]}`;
        }
      }
    }
    return { ...config, plugins: [folder.write('spies.js', 'export default globalThis.spiedDefinitions;')] };
  }

  for (const what of ['policy', 'component'] as const) {
    it(`can be spread and destructured by any ${what}, and gives the same times`, async () => {
      const audit = new Audit();
      for (const { sample, params, set } of RUNS) {
        const plain = await runSample(sample, { params, set });
        const spied = await runSample(sample, { params, config: await spiedConfig(audit, what, set) });
        expect(spied.trace.messages.map(({ sentPs }) => sentPs)).to.deep.equal(
          plain.trace.messages.map(({ sentPs }) => sentPs),
        );
      }
      expect([...audit.faults]).to.deep.equal([]);
      const kinds = builtIns.flatMap((each) =>
        each.defines === 'policy' && what === 'policy' ? [each.kind.name] : [],
      );
      expect([...audit.calledKinds]).to.have.members([...new Set(kinds)]);
    });
  }

  it('works when a component takes everything apart', async () => {
    const Seen = defineEvent<number>({ name: 'seen', description: '' });
    const log = [];
    const component = defineComponent({
      name: 'apart',
      description: '',
      ports: { upper: responder(MemoryProtocol, '') },
      statistics: { bytes: statistic.counter('') },
      events: { seen: Seen },
      create: ({ ports, statistics, events, clock, random, pipeline, observe, config }: any) => {
        const { messages, reply } = { ...ports.upper };
        const [{ subscribe }, { add }, { emit }, { cyclesIn }] = [messages, statistics.bytes, events.seen, clock];
        const [{ below }, { countOf }] = [random, config];
        const { after } = pipeline((request) => reply(request, new MemoryReply(request)));
        observe(Seen).subscribe((value) => log.push(value));
        subscribe((request) => {
          const { type, totalBytes, forward } = { ...request };
          add(totalBytes);
          emit([type, forward().lines, { ...clock }.cycle, below(1), countOf('apart')]);
          after(cyclesIn(5000), request);
        });
      },
    });
    const bench = mount(component);
    const { messages } = await bench.run(read(0x100));
    expect(log).to.deep.equal([['Read', [0x100], 1, 0, 1]]);
    expect(bench.statistics().bytes).to.equal(64);
    expect(messages.at(-1)!.sentPs).to.equal(6000);
  });
});
