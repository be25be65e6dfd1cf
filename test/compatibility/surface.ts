// What users' programs and scripts can rely on, as lines of text. `npm run snapshot` stores today's.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packagePath } from '../../src/base/package-root.ts';
import { catalogueOf } from '../../src/cli/config/catalogue.ts';
import { createProgram } from '../../src/cli/program.ts';
import { loadWithBuiltIns } from '../../src/jobs/load-config.ts';

function commandLines(command, path = 'gcnsim') {
  return [
    path,
    ...command.options.flatMap(({ long, short }) => [long, short].filter(Boolean).map((flag) => `${path} ${flag}`)),
    ...command.commands.flatMap((child) => commandLines(child, `${path} ${child.name()}`)),
  ];
}

async function configLines() {
  const config = await loadWithBuiltIns('r9nano');
  const { components, policyKinds } = catalogueOf(config);
  const linesOf = (owner, item) =>
    ['parameters', 'policies', 'ports', 'events', 'statistics']
      .filter((key) => item[key]?.length > 0)
      .flatMap((key) => item[key].map(({ name }) => `${owner}: ${key}: ${name}`));
  const policies = policyKinds.flatMap((kind) =>
    kind.policies.map((policy) => [`${kind.name} policy ${policy.name}`, policy]),
  );
  return [
    ...[...Object.keys(config.toJSON()), ...config.components.keys()].map((key) => `r9nano: ${key}`),
    ...[...components.map((item) => [item.name, item]), ...policies].flatMap(([owner, item]) => [
      owner,
      ...linesOf(owner, item),
    ]),
  ];
}

/** Each member on a line of its own, after the declaration that holds it. */
function declarationLines(report: string) {
  const enclosing: string[] = [];
  return report.split(/\r?\n/).flatMap((line) => {
    const text = line.trim();
    if (/^(\/\/|#|>|```|import |private |[})\]>]|$)/.test(text)) return [];
    const depth = line.search(/\S/) / 4;
    const names = enclosing.slice(0, depth);
    enclosing[depth] = /^(?:(?:export|abstract|readonly|class|interface|type|const|function) )*(\w*)/.exec(text)![1];
    return [[...names, text].join(' > ')];
  });
}

async function apiLines() {
  const { Extractor, ExtractorConfig } = await import('@microsoft/api-extractor');
  mkdirSync(packagePath('.cache'), { recursive: true });
  const folder = mkdtempSync(packagePath('.cache', 'api-'));
  try {
    execFileSync('npx', ['tsc', '--declaration', '--emitDeclarationOnly', '--outDir', folder], { cwd: packagePath() });
    writeFileSync(join(folder, 'package.json'), '{ "name": "gcnsim", "type": "module" }');
    return ['index', 'component', 'testing'].flatMap((entry) => {
      const entryPoint = join(folder, 'src', `${entry}.d.ts`);
      const compilerOptions = { module: 'NodeNext', target: 'ES2023', skipLibCheck: true, types: ['node'] };
      const config = ExtractorConfig.prepare({
        configObjectFullPath: undefined,
        packageJsonFullPath: join(folder, 'package.json'),
        configObject: {
          projectFolder: folder,
          mainEntryPointFilePath: entryPoint,
          compiler: { overrideTsconfig: { compilerOptions, files: [entryPoint] } },
          apiReport: {
            enabled: true,
            reportFileName: entry,
            reportFolder: folder,
            reportTempFolder: join(folder, 'reports'),
            reportVariants: ['public'],
          },
        },
      });
      Extractor.invoke(config, { localBuild: true, messageCallback: (message) => (message.handled = true) });
      const report = readFileSync(join(folder, `${entry}.public.api.md`), 'utf8');
      return declarationLines(report).map((line) => `${entry}: ${line}`);
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** By the name of the file in test/compatibility that stores each. */
export const surfaces: Record<string, () => string[] | Promise<string[]>> = {
  'command-line.txt': () => commandLines(createProgram()),
  'config.txt': configLines,
  'api.txt': apiLines,
};

/** What was stored, and is gone or has changed. */
export async function lostFrom(file: string) {
  const present = new Set(await surfaces[file]());
  const stored = readFileSync(new URL(file, import.meta.url), 'utf8')
    .trim()
    .split('\n');
  return stored.filter((line) => !present.has(line));
}
