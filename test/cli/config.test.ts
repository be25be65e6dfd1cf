import { expect } from 'chai';
import { parse } from 'yaml';
import { catalogueOf, formatCatalogue, narrow } from '../../src/cli/config/catalogue.ts';
import { drawGraph } from '../../src/cli/config/graph.ts';
import { loadWithBuiltIns } from '../../src/jobs/load-config.ts';
import { gcnsim } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch-folder.ts';
import { loadToys } from '../support/toy-components.ts';

describe('gcnsim config show', () => {
  const folder = scratchFolder();

  it('prints a config with its defaults and overrides, which loads as it is', async () => {
    const { status, stdout } = gcnsim(['config', 'show', 'vega64', '--set', 'l1v.size=32 KB']);
    expect(status).to.equal(0);
    expect(parse(stdout).components.l1v).to.include({ use: 'cache', size: '32KiB', prefetch: 'none' });
    expect((await loadWithBuiltIns(folder.write('shown.yaml', stdout))).toJSON()).to.deep.equal(parse(stdout));
  });

  it('exits with 2 and the place of a mistake', () => {
    folder.write('bad.yaml', 'extends: r9nano\ncomponents:\n  l1v: { replacement: lur }\n');
    const { status, stderr } = gcnsim(['config', 'show', 'bad.yaml'], { cwd: folder.path() });
    expect(status).to.equal(2);
    expect(stderr).to.match(/^bad.yaml:3:23 {2}l1v.replacement: no policy named "lur". Did you mean "lru"\? .*\n$/);
  });

  it('draws what encloses what, and where requests go', async () => {
    const config = await loadToys({
      groups: { die: { count: 2 } },
      components: { a: { use: 'client', in: 'die', count: 4 }, b: { use: 'server', in: 'system' } },
      connections: ['a.out -> b.in'],
    });
    expect(drawGraph(config, 'text').slice(1)).to.deep.equal([
      '├─ gpu',
      '│  └─ die ×2',
      '│     └─ a ×4 (client)',
      '│            out -> b.in (4 links)',
      '└─ b (server)',
    ]);
    expect(drawGraph(config, 'mermaid').map((line) => line.trim())).to.include.members([
      'n2["a ×4 (client)"]',
      'n2 -->|"out"| n3',
    ]);
    expect(drawGraph(config, 'dot').join('\n')).to.match(/^digraph .*cluster.*cluster.*n2 -> n3 \[label="out"\];\n}$/s);
  });
});

describe('gcnsim components', () => {
  it('lists parameters, policies, ports and statistics', () => {
    const { status, stdout } = gcnsim(['components']);
    expect(status).to.equal(0);
    for (const line of [
      /^cache: /m,
      /^ +ways +4 /m,
      /^ +replacement +lru .*srrip/m,
      /^ +lower +memory requester/m,
      /^ +hitRate +ratio/m,
    ]) {
      expect(stdout).to.match(line);
    }
  });

  it('narrows to components, their names in the config, kinds and policies', async () => {
    const catalogue = catalogueOf(await loadWithBuiltIns('r9nano'));
    const headlines = (...names) => formatCatalogue(narrow(catalogue, names)).match(/^( {2})?\S[^:\n]*(?=: )/gm);
    expect(headlines('l1v', 'srrip')).to.deep.equal(['cache', 'replacement policies', '  srrip']);
    expect(headlines('scheduler')).to.include.members(['scheduler policies', '  oldest-first', '  round-robin']);
    expect(() => headlines('cahce')).to.throw('Did you mean "cache"?');
  });
});
