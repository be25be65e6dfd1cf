import { cpSync, readdirSync } from 'node:fs';
import { expect } from 'chai';
import { runSample } from 'gcnsim/testing';
import { packagePath } from '../../src/base/package-root.ts';
import { builtIns } from '../../src/built-ins.ts';
import { scratchFolder } from '../support/scratch-folder.ts';

describe("copies of the built-in components' folders", () => {
  const folder = scratchFolder();

  it('run as plugins, and give the figures of the originals', async function () {
    this.timeout(120_000);
    cpSync(packagePath('components'), folder.path(), { recursive: true });
    const plugins = readdirSync(packagePath('components')).map((name) =>
      folder.write(
        `${name}/renamed.ts`,
        "import all from './index.ts';\nexport default all.map((each) => ({ ...each, name: `my-${each.name}` }));\n",
      ),
    );
    const run = async (config) => (await runSample('fir', { config, params: { length: 256 } })).report;
    const original = await run({ extends: 'r9nano', components: { cu: { count: 2 } } });

    const renamed = (choice) => (choice.use ? { ...choice, use: `my-${choice.use}` } : `my-${choice}`);
    const config = structuredClone(original.config);
    for (const [name, entry] of Object.entries(config.components)) {
      const { policies = {} } = builtIns.find((each) => each.defines === 'component' && each.name === entry.use);
      for (const slot of Object.keys(policies)) entry[slot] = renamed(entry[slot]);
      config.components[name] = renamed(entry);
    }
    const copied = await run({ ...config, plugins });
    expect(copied.config.components.l1v).to.include({ use: 'my-cache', replacement: 'my-lru' });
    expect([copied.simulatedNs, copied.stats]).to.deep.equal([original.simulatedNs, original.stats]);
  });
});
