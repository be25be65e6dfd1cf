import { expect } from 'chai';
import { defineComponent, InputError, MemoryProtocol, responder } from 'gcnsim/component';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { loadToys } from '../../support/toy-components.ts';

const BASE = `target: gfx803
components:
  a: { use: client, count: 4 }
  b: { use: server, count: 2, size: 8KiB, delay: { cycles: 3 } }
connections:
  - a[i].out -> b[i / 2].in
`;

const memory = defineComponent({
  name: 'memory',
  description: '',
  ports: { in: responder(MemoryProtocol, '') },
  create() {},
});

const linksOf = ({ links }) =>
  links.map(({ from, to }) => `${from.instance.path}>${to.instance.path}`.replaceAll('gpu0.', ''));

describe('configs', () => {
  const folder = scratchFolder();
  before(() => folder.write('base.yaml', BASE));
  const extend = (text, set?) =>
    loadToys(folder.write('top.yaml', `extends: base.yaml\n${text}`), { set, more: [memory] });

  describe('layers', () => {
    it('override key by key, with --set last', async () => {
      const config = await extend('seed: 5\ncomponents: { b: { size: 2KiB } }', [
        'a.count=3',
        'b.delay.cycles=7',
        'seed=6',
      ]);
      expect([config.name, config.seed, config.countOf('a'), config.countOf('b')]).to.deep.equal(['top', 6, 3, 2]);
      expect(config.parametersOf('b').size).to.equal(2048);
      expect(config.components.get('b').policies.delay.parameters).to.deep.equal({ cycles: 7 });
    });

    it("drop a policy's parameters when another is chosen", async () => {
      const { definition, parameters } = (await extend('', { 'b.delay': 'random' })).components.get('b').policies.delay;
      expect([definition.name, parameters]).to.deep.equal(['random', {}]);
    });

    it('remove a component with its connections, and replace a connection', async () => {
      const removed = await extend('components: { b: null, c: { use: server } }\nconnections: [a.out -> c.in]');
      expect(linksOf(removed)).to.deep.equal(['a[0]>c', 'a[1]>c', 'a[2]>c', 'a[3]>c']);
      const replaced = await extend('disconnect: [a.out -> b.in]\nconnections: ["a[i].out -> b[i % 2].in"]');
      expect(linksOf(replaced)).to.deep.equal(['a[0]>b[0]', 'a[1]>b[1]', 'a[2]>b[0]', 'a[3]>b[1]']);
    });

    it('insert a component into connections', async () => {
      const config = await extend('components: { r: { use: relay, between: [a, b], in: a } }', [
        'a.count=2',
        'b.count=1',
      ]);
      expect(linksOf(config)).to.deep.equal(['a[0]>r[0]', 'r[0]>b', 'a[1]>r[1]', 'r[1]>b']);
    });

    it('print as a config that stands alone and gives the same', async () => {
      const config = await extend(
        'groups: { die: { count: 2, clock: 2GHz } }\ncomponents: { b: { in: die, split: { size: 1KiB } } }',
      );
      const again = await loadToys(folder.write('printed.json', JSON.stringify(config)));
      expect(again.toJSON()).to.deep.equal(config.toJSON());
      expect(linksOf(again)).to.deep.equal(linksOf(config));
    });

    it('read the same with a BOM, CRLF, anchors and any path', async () => {
      const clean = (await loadToys(folder.path('base.yaml'))).toJSON();
      const anchored = BASE.replace('count: 2', '<<: { count: &two 2 }').replace('8KiB', '8 KB');
      const file = folder.write('déjà vu/base.yaml', `\ufeff${anchored.replaceAll('\n', '\r\n')}`);
      expect((await loadToys(file)).toJSON()).to.deep.equal(clean);
      expect((await loadToys(folder.write('cr/base.yaml', BASE.replaceAll('\n', '\r')))).toJSON()).to.deep.equal(clean);
    });
  });

  describe('groups', () => {
    const dies = (rest) => loadToys({ groups: { die: { count: 3 } }, ...rest });

    it('spread a count unevenly, and connect within the nearest shared group', async () => {
      const components = { a: { use: 'client', in: 'die', count: 4 }, b: { use: 'server', in: 'die' } };
      const config = await dies({ components, connections: ['a.out -> b.in'] });
      expect(linksOf(config)).to.deep.equal(['a[0]>b[0]', 'a[1]>b[0]', 'a[2]>b[1]', 'a[3]>b[2]']);
    });

    it('count within each, and share a parameter out in whole steps', async () => {
      const components = {
        a: { use: 'client', in: 'die', count: 7 },
        b: { use: 'server', in: 'die', countEach: 'ceil(a.count / 2)', size: '6KiB', split: { size: '1KiB' } },
      };
      const { instanceParameters } = (await dies({ components, connections: ['a.out -> b.in'] })).components.get('b');
      expect(instanceParameters.map(({ size }) => size)).to.deep.equal([2048, 2048, 1024, 1024]);
    });

    it('draw a ring and a mesh between GPUs', async () => {
      const components = { a: { use: 'client' }, b: { use: 'server' } };
      const ring = await loadToys({ gpus: 3, components, connections: ['gpu[g].a.out -> gpu[(g - 1) % gpus].b.in'] });
      expect(linksOf(ring)).to.deep.equal(['a>gpu2.b', 'gpu1.a>b', 'gpu2.a>gpu1.b']);
      const mesh = { connect: 'gpu[g].a.out -> gpu[h].b.in', where: 'g != h' };
      expect(linksOf(await loadToys({ gpus: 3, components, connections: [mesh] })))
        .to.have.length(6)
        .and.not.include('a>b');
    });
  });

  describe('mistakes', () => {
    // Line 1 of each file is its `extends`.
    const mistakes = {
      'an unknown key': [
        'componets: {}',
        'top.yaml:2:1  componets: unknown key "componets". Did you mean "components"?',
      ],
      'an unknown parameter': [
        'components:\n  b: { sise: 1 }',
        'top.yaml:3:8  b.sise: unknown key "sise". Did you mean "size"?',
      ],
      'an unknown policy': [
        'components:\n  b: { delay: randon }',
        'top.yaml:3:15  b.delay: no policy named "randon". Did you mean "random"?',
      ],
      'an unknown component': [
        'components:\n  c: { use: sever }',
        'top.yaml:3:13  c.use: no component named "sever". Did you mean "server"?',
      ],
      'an entry without use': [
        'components:\n  B: { size: 64 }',
        'top.yaml:3:3  B: no component of this name, and no "use" to add one. Did you mean "b"?',
      ],
      'an unknown group': [
        'components:\n  a: { in: gpus }',
        'top.yaml:3:12  a.in: no group or component named "gpus". Did you mean "gpu"?',
      ],
      'a value out of range': [
        'components:\n  b: { size: 2GiB }',
        'top.yaml:3:14  b.size: 2GiB is too large: the most is 1GiB',
      ],
      'a count of none': ['components:\n  a: { count: 0 }', 'top.yaml:3:15  a.count: 0 is too small'],
      'a count too large': ['components:\n  a: { count: 1e9 }', 'top.yaml:3:15  a.count: a system can have at most'],
      'counts in a circle': [
        'components:\n  a: { count: b.count }\n  b: { count: a.count }',
        'depend on each other: a -> b -> a',
      ],
      'an unconnected port': ['components:\n  c: { use: server }', 'top.yaml:3:3  c: gpu0.c.in is not connected'],
      'an unknown port': [
        'connections:\n  - a.otu -> b.in',
        'top.yaml:3:5  connections[0]: a has no port "otu". Did you mean "out"?',
      ],
      'different protocols': [
        'components: { m: { use: memory } }\nconnections:\n  - a.out -> m.in',
        'top.yaml:4:5  connections[0]: a.out speaks the ping protocol, but m.in speaks memory',
      ],
      'a backward arrow': [
        'connections:\n  - b.in -> a.out',
        'top.yaml:3:5  connections[0]: the arrow points the way that requests go',
      ],
      'two on a single port': [
        'components: { r: { use: relay } }\nconnections:\n  - a.out -> r.in',
        'top.yaml:4:5  connections[0]: gpu0.r.in takes one connection',
      ],
      'an index out of range': [
        'components:\n  a: { count: 5 }',
        'base.yaml:6:5  connections[0]: b[i / 2] is out of range: it is 2 where i is 4',
      ],
      'an insertion between strangers': [
        'components:\n  r: { use: relay, between: [a, b], in: a }\n  s: { use: relay, between: [a, b], in: a }',
        'top.yaml:4:29  s.between: no connection goes from a to b. Requests go a -> r -> b',
      ],
      'a key given twice': ['seed: 1\nseed: 2', 'top.yaml:3:1  the key "seed" is given twice'],
      tabs: ['components:\n\ta: {}', 'top.yaml:3:1  YAML does not allow tabs'],
      'a later format': ['formatVersion: 2', 'top.yaml:2:16  formatVersion: this gcnsim reads version 1, not 2'],
    };
    const refusal = (loading) =>
      loading.then(
        () => expect.fail('It was accepted'),
        (error) => error,
      );

    for (const [name, [text, message]] of Object.entries(mistakes)) {
      it(`places ${name}`, async () => {
        expect(await refusal(extend(text)))
          .to.be.instanceOf(InputError)
          .with.property('message')
          .that.includes(message);
      });
    }

    it('names what a paste leaves in a file', async () => {
      for (const [text, reason] of [
        [`\`\`\`yaml\n${BASE}\`\`\``, 'Markdown fence'],
        [BASE.replace(' ', '\u00a0'), 'no-break space'],
        [`// mine\n${BASE}`, 'comments start with #'],
        ['# nothing\n', 'the config is empty'],
      ]) {
        expect((await refusal(loadToys(folder.write('pasted.yaml', text)))).message).to.include(reason);
      }
    });

    it('refuses files that extend each other, and a bad --set', async () => {
      folder.write('one.yaml', 'extends: two.yaml');
      expect((await refusal(loadToys(folder.write('two.yaml', 'extends: one.yaml')))).message).to.include('in a cycle');
      expect((await refusal(extend('', ['a.count']))).message).to.include('expected KEY=VALUE');
      expect((await refusal(extend('', ['c.size=1']))).message).to.include(
        '--set  c.size: no component or setting named "c"',
      );
      expect((await refusal(extend('', ['b.size=big']))).message).to.include(
        '--set  b.size: expected a value such as 32KiB',
      );
    });
  });
});
