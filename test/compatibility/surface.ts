// What users' programs and scripts can rely on, as lines of text. `npm run snapshot` stores today's.
import { readFileSync } from 'node:fs';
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

/** By the name of the file in test/compatibility that stores each. */
export const surfaces: Record<string, () => string[] | Promise<string[]>> = {
  'command-line.txt': () => commandLines(createProgram()),
  'config.txt': configLines,
};

export const storedLines = (file: string) =>
  readFileSync(new URL(file, import.meta.url), 'utf8')
    .trim()
    .split('\n');

/** What was stored, and is gone or has changed. */
export async function lostFrom(file: string) {
  const present = new Set(await surfaces[file]());
  return storedLines(file).filter((line) => !present.has(line));
}
