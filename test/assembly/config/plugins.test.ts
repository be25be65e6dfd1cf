import { expect } from 'chai';
import * as hostApi from 'gcnsim';
import { InputError, MemoryProtocol } from 'gcnsim/component';
import { scratchFolder } from '../../support/scratch-folder.ts';
import { loadToys, runToys } from '../../support/toy-components.ts';

const policy = (name, create = '() => ({ cycles: () => 42 })') =>
  `definePolicy({ name: 'delay' }, { name: '${name}', description: '', protocol: MemoryProtocol, create: ${create} })`;
const IMPORT = "import { definePolicy, MemoryProtocol } from 'gcnsim/component';\n";

describe('plugins', () => {
  const folder = scratchFolder();
  const configWith = (plugins, delay = 'mine', place = 'my study') =>
    folder.write(
      `${place}/config.yaml`,
      `target: gfx803
plugins: [${plugins}]
components: { a: { use: client }, b: { use: server, delay: ${delay} } }
connections: [a.out -> b.in]`,
    );
  const write = (name, text) => folder.write(`my study/${name}`, text);

  before(() => {
    write('node_modules/gcnsim/package.json', '{ "type": "module", "exports": { "./component": "./other.js" } }');
    write('node_modules/gcnsim/other.js', "export const MemoryProtocol = 'another copy', definePolicy = () => ({});");
    write('node_modules/delays/package.json', '{ "type": "module", "exports": "./index.js" }');
    write('node_modules/delays/index.js', "export * from './inner.js';");
    write('node_modules/delays/inner.js', `${IMPORT}export const mine = ${policy('mine')};`);
    write(
      'typed.ts',
      `${IMPORT}import { InputError } from 'gcnsim';\nenum Unused { a = InputError.length }\nexport default ${policy('mine')} as object;`,
    );
    write('module.mjs', `${IMPORT}export default [${policy('other')}, ${policy('mine')}];`);
    write(
      'common.cjs',
      `const { definePolicy, MemoryProtocol } = require('gcnsim/component');\nmodule.exports = ${policy('mine')};`,
    );
    write('twice.ts', "export { default } from './typed.ts';");
  });

  for (const plugins of ['./typed.ts', 'module.mjs', './common.cjs', 'delays', './twice.ts, ./typed.ts']) {
    it(`load from ${plugins}, and get the running API although another is installed`, async () => {
      const system = await runToys(configWith(plugins));
      expect(system.statistics().values()['a.lastCycle']).to.equal(43);
      expect(system.config.components.get('b').policies.delay.definition.protocol).to.equal(MemoryProtocol);
    });
  }

  it('get every value of the host API in a simulation', async () => {
    write(
      'host.ts',
      `import * as hostApi from 'gcnsim';\n${IMPORT}globalThis.lentHostApi = hostApi;\nexport default ${policy('mine')};`,
    );
    const config = { extends: 'r9nano', plugins: [folder.path('my study/host.ts')] };
    (await hostApi.createSimulation({ config, mode: 'functional' })).close();
    expect(globalThis.lentHostApi).to.include({ ...hostApi });
    delete globalThis.lentHostApi;
  });

  it('can use RxJS operators where nothing is installed', async () => {
    const create = `(_, { observe }) => {
      let cycles = 0;
      observe({ name: 'pinged' }).pipe(map((cycle) => 7 * cycle)).subscribe((value) => (cycles = value));
      return { cycles: () => cycles };
    }`;
    folder.write('bare/rx.js', `${IMPORT}import { map } from 'rxjs';\nexport default ${policy('mine', create)};`);
    expect((await runToys(configWith('rx.js', 'mine', 'bare'))).statistics().values()['a.lastCycle']).to.equal(8);
  });

  it('are named, with the simulated time, in their exceptions and in those that they cause', async () => {
    write(
      'throws.js',
      `${IMPORT}export default [${policy('mine', '() => ({ cycles: () => null.x })')}, ${policy('empty', '() => ({})')}];`,
    );
    expect(await runToys(configWith('throws.js')).catch(String)).to.include(
      'gpu0.b.delay (mine, from throws.js) failed at 1 ns: Cannot read',
    );
    expect(await runToys(configWith('throws.js', 'empty')).catch(String)).to.include(
      'gpu0.b (server, whose delay is empty, from throws.js) failed at 1 ns',
    );
  });

  const mistakes = {
    'missing.ts': [undefined, 'is neither a file'],
    'syntax.ts': ['\nconst a = ;', /failed to load: .*syntax\.ts:2/],
    'throws.ts': ["\n\nthrow new Error('oops');", 'failed to load: oops (line 3)'],
    'imports.ts': ["import 'nowhere';", "Cannot find module 'nowhere'"],
    'awaits.ts': ['export default await 1;', 'cannot use await outside a function'],
    'nothing.ts': ['export default 1;', 'exports no component or policy'],
    'taken.ts': [`${IMPORT}export default ${policy('fixed')};`, 'the policy "fixed" is already defined by gcnsim'],
  };
  for (const [file, [source, reason]] of Object.entries(mistakes)) {
    it(`are refused at their line of the config: ${file}`, async () => {
      if (source) write(file, source);
      const error = await loadToys(configWith(file)).catch((error) => error);
      expect(error).to.be.instanceOf(InputError);
      expect(() => {
        throw error;
      }).to.throw(reason);
      expect(error.message).to.include('config.yaml:2:11');
    });
  }
});
