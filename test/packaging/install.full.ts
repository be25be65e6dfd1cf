import { spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { pathToFileURL } from 'node:url';
import { gunzipSync } from 'node:zlib';
import { expect } from 'chai';
import { packagePath } from '../../src/base/package-root.ts';
import { codeCacheOf } from '../../src/packaging/cached-script.ts';
import { storedLines } from '../compatibility/surface.ts';
import { buildHip } from '../support/hip-executable.ts';
import { scratchFolder } from '../support/scratch-folder.ts';
import { requireTool } from '../support/tools.ts';
import { ApiReference } from './api-reference.ts';

const manifest = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
const versions = { ...manifest.dependencies, ...manifest.devDependencies };
const USER_TOOLS = ['mocha', 'chai', 'tsx', 'typescript', '@types/mocha', '@types/chai', '@types/node'];
const INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];

const USER_TEST = `import { expect, use } from 'chai';
import { createSimulation, InputError } from 'gcnsim';
import { mount, read, record, runSample, traceAssertions } from 'gcnsim/testing';
import mru from './mru/mru.ts';

use(traceAssertions);

it('mounts a plugin', async () => {
  const bench = mount('cache', { parameters: { replacement: 'mru' }, plugins: [mru] });
  expect(await bench.run(read(0))).to.have.flow('upper -> cache: Read', 'cache -> lower: Read');
});

it('runs a whole GPU', async () => {
  const { trace, report } = await runSample('vector-add', { config: 'mru/config.yaml', params: { length: 64 } });
  const instructions: number = report.instructions;
  expect(instructions).to.be.above(0);
  expect(trace).to.answerEveryRequest();
});

it('has types', async () => {
  const simulation = await createSimulation();
  // @ts-expect-error: components is a list.
  expect(() => record(simulation, { components: 'l2' })).to.throw(InputError);
});
`;

const USER_TSCONFIG = {
  compilerOptions: {
    module: 'NodeNext',
    strict: true,
    noEmit: true,
    allowImportingTsExtensions: true,
    types: ['node', 'mocha'],
  },
  files: ['own.test.ts'],
};

function run(cwd: string, program: string, ...args: string[]) {
  const env = { ...process.env, XDG_CACHE_HOME: packagePath('.cache') };
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, env, encoding: 'utf8', timeout: 600_000 });
  expect(status, `${program} ${args.join(' ')}\n${stdout}${stderr}`).to.equal(0);
  return stdout;
}

describe('installing gcnsim', function () {
  this.timeout(900_000);
  const folder = scratchFolder();
  let packed;

  // A repository of its own has the work tree as it is, and its build disturbs no other test.
  before(function () {
    const [git, copy] = [requireTool(this, 'git'), folder.path('repository')];
    const files = run(packagePath(), git, 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
    for (const file of files.filter((name) => name && name !== 'node_modules' && existsSync(packagePath(name)))) {
      cpSync(packagePath(file), `${copy}/${file}`);
    }
    run(copy, git, 'init', '--quiet');
    run(copy, git, 'add', '.');
    run(copy, git, '-c', 'user.name=test', '-c', 'user.email=test@example.invalid', 'commit', '--quiet', '-m', 'Copy');
    symlinkSync(packagePath('node_modules'), `${copy}/node_modules`);
    [packed] = JSON.parse(run(copy, 'npm', 'pack', '--json', '--foreground-scripts=false', '--pack-destination', '..'));
  });

  it('packs what users need, and no more', () => {
    const paths = packed.files.map(({ path }) => path);
    expect(paths).to.include.members([
      'CHANGELOG.md',
      'LICENSE',
      'README.md',
      'dist/cli.js',
      'proto/trace.proto',
      'configs/r9nano.yaml',
      'components/cache/cache.ts',
      'docs/reference/api.md',
      'samples/plugins/split-cache/split-cache.ts',
    ]);
    expect(paths.filter((path) => /^(test|dist\/api|\.)|\.(map|cache)$|^src.*\.ts$/.test(path))).to.be.empty;
    expect(packed.size).to.be.below(3e6);
  });

  it('packs no path of the machine that built it', () => {
    const archive = gunzipSync(readFileSync(folder.path(packed.filename)));
    for (const path of [folder.path('repository'), packagePath('node_modules'), process.execPath]) {
      // Without its first slash, it is also found at the end of a relative path.
      for (const encoding of ['utf8', 'utf16le'] as const)
        expect(archive.includes(path.slice(1), 0, encoding), path).to.equal(false);
    }
  });

  function install(project: string, specifier: string) {
    folder.write(`${project}/package.json`, '{ "private": true, "type": "module" }');
    run(folder.path(project), 'npm', ...INSTALL, specifier);
  }

  describe('from a git URL', () => {
    // So the tests of the tarball hold for it too.
    it("gives the tarball's files, byte for byte, and a command that runs", () => {
      install('cloned', `git+${pathToFileURL(folder.path('repository')).href}`);
      run(folder.path(), 'tar', 'xzf', packed.filename);
      run(folder.path(), 'diff', '--recursive', '--brief', 'package', 'cloned/node_modules/gcnsim');
      const args = ['gcnsim', 'run', 'fir', '--param', 'length=1024', '--report', 'fir.html', '--trace', 'fir.pb'];
      expect(run(folder.path('cloned'), 'npx', '--no', '--', ...args)).to.match(/Check +passed/);
    });
  });

  describe('from a tarball', () => {
    const project = 'a project';
    const npx = (...args) => run(folder.path(project), 'npx', '--no', '--', ...args);

    before(() => install(project, folder.path(packed.filename)));

    it('runs a sample, and writes a report and a trace', () => {
      const outputs = ['--report', 'fir.html', '--trace', 'fir.pb'];
      expect(npx('gcnsim', 'run', 'fir', '--param', 'length=1024', ...outputs)).to.match(/Check +passed/);
      expect(npx('gcnsim', 'trace', 'fir.pb', '--summary')).to.include('l2 -> dram: Read');
    });

    it('runs with a code cache that is damaged, cut short or missing', () => {
      const dist = folder.path(`${project}/node_modules/gcnsim/dist`);
      const script = readdirSync(dist).find((name) => /^cli-\w+\.js$/.test(name));
      // An installed copy has none of its own, and would take one from beside the script first.
      const cache = codeCacheOf(`${dist}/${script}`);
      run(dist, process.execPath, 'write-code-cache.js', `${dist}/${script}`, cache);
      const bytes = readFileSync(cache);
      const damages = [
        () => writeFileSync(cache, bytes.fill(0, 100_000, 200_000)),
        () => truncateSync(cache, 2),
        () => rmSync(cache),
      ];
      for (const damage of damages) {
        damage();
        expect(run(dist, process.execPath, 'cli.js', '--version').trim()).to.equal(manifest.version);
      }
    });

    it('runs a copy of the cache that it holds as a plugin', () => {
      cpSync(folder.path(`${project}/node_modules/gcnsim/components/cache`), folder.path(`${project}/my-cache`), {
        recursive: true,
      });
      const declaration = `${project}/my-cache/declaration.ts`;
      folder.write(
        declaration,
        readFileSync(folder.path(declaration), 'utf8').replace("name: 'cache'", "name: 'my-cache'"),
      );
      folder.write(
        `${project}/my.yaml`,
        '{ extends: r9nano, plugins: [./my-cache/cache.ts], components: { l1v: { use: my-cache } } }',
      );
      expect(npx('gcnsim', 'run', 'fir', '--param', 'length=1024', '--config', 'my.yaml')).to.match(
        /Hit rates +l1v[^]*Check +passed/,
      );
    });

    describe('the API reference', () => {
      let reference: ApiReference;
      const installed = (path: string) => folder.path(`${project}/node_modules/gcnsim/${path}`);

      before(() => {
        run(folder.path(project), 'npm', 'explore', 'gcnsim', '--', 'npm run docs:api -- --json api.json');
        reference = new ApiReference(JSON.parse(readFileSync(installed('api.json'), 'utf8')));
      });

      it('has a page for an export', () => {
        const page = readFileSync(installed('dist/api/classes/gcnsim_component.TagArray.html'), 'utf8');
        expect(page).to.include('Which lines a cache holds');
      });

      it('has a doc comment for every export, and every method of every policy', () => {
        expect(reference.policyMethods().map(({ name }) => name)).to.include('Replacement.victim');
        expect(reference.undocumented()).to.deep.equal([]);
      });

      it("has lost no member that a release's docs show", () => {
        const lost = storedLines('exports.txt').flatMap((line) => {
          const [entry, name, ...members] = line.split(/: | \./);
          return members
            .filter((member) => !reference.membersOf(entry, name).includes(member))
            .map((member) => `${name}.${member}`);
        });
        expect(lost).to.deep.equal([]);
      });
    });

    it('runs a HIP program', async function () {
      const program = await buildHip(this, packagePath('test', 'packaging', 'answer.hip'), ['gfx803']);
      expect(npx('gcnsim', 'exec', '--', program)).to.equal('42\n');
    });

    it("runs a TypeScript plugin, its test, and the user's own mocha test, with correct types", () => {
      npx('gcnsim', 'new', 'replacement', 'mru');
      expect(npx('gcnsim', 'test', 'mru')).to.include('passing');
      run(
        folder.path(project),
        'npm',
        ...INSTALL,
        '--save-dev',
        ...USER_TOOLS.map((name) => `${name}@${versions[name]}`),
      );
      folder.write(`${project}/own.test.ts`, USER_TEST);
      folder.write(`${project}/tsconfig.json`, JSON.stringify(USER_TSCONFIG));
      npx('tsc');
      npx('tsc', '--project', 'mru');
      for (const loader of ['tsx', 'tsx/esm']) {
        folder.write(`${project}/.mocharc.json`, JSON.stringify({ import: loader, timeout: 100_000 }));
        expect(npx('mocha', 'own.test.ts')).to.include('3 passing');
      }
    });
  });
});
