import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { ENTRY_NAME, GPU, SYSTEM } from '../../assembly/entries.ts';
import { configJsonSchema } from '../../assembly/json-schema.ts';
import type { ResolvedConfig } from '../../assembly/load-config.ts';
import { suggest } from '../../declaration/suggest.ts';
import { InputError } from '../../engine/errors.ts';
import { makeFolder } from '../../output-file.ts';
import { opcodesOf } from '../../isa/opcodes/tables.ts';
import { targets } from '../../isa/target.ts';
import { packagePath } from '../../package-root.ts';
import { loadWithBuiltIns } from '../config/load.ts';
import { instructionFiles, mnemonicOf } from './instruction-files.ts';
import { starters, type Starter } from './starters.ts';
import { configText, sampleOf, SCHEMA_FILE, testText, tsconfigText } from './templates.ts';

function isTaken(name: string, { slot, isInstruction }: Starter, { registry, components }: ResolvedConfig): boolean {
  if (isInstruction) {
    return Object.values(targets).some((target) =>
      opcodesOf(target).some(({ mnemonic }) => mnemonic === mnemonicOf(name)),
    );
  }
  if (!slot) return [GPU, SYSTEM, ...components.keys(), ...registry.components.keys()].includes(name);
  return registry.policiesOf(components.get(slot[0])!.definition.policies![slot[1]].kind).has(name);
}

function starterFiles(kind: string, name: string): Record<string, string> {
  const source = readFileSync(packagePath('samples', 'plugins', 'starters', `${kind}.ts`), 'utf8');
  return {
    [`${name}.ts`]: source.replace("name: 'starter'", `name: '${name}'`),
    [`${name}.test.ts`]: testText(name, starters[kind]),
  };
}

function writeFiles(folder: string, files: Readonly<Record<string, string | Uint8Array>>): void {
  try {
    if (existsSync(folder) && readdirSync(folder).length > 0) throw new Error('it is not empty');
    makeFolder(folder);
    for (const [file, text] of Object.entries(files)) writeFileSync(join(folder, file), text);
  } catch (cause) {
    throw new InputError(`Cannot start a plugin in ${folder}: ${(cause as Error).message}. Choose another name.`, {
      cause,
    });
  }
}

function quotedForShell(text: string): string {
  return /^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Writes the files, and returns what to do next. The plugin takes the name of its folder. */
export async function createPlugin(kind: string, folder: string): Promise<string> {
  if (!Object.hasOwn(starters, kind)) {
    throw new InputError(`There is no kind of plugin named "${kind}". ${suggest(kind, Object.keys(starters))}`);
  }
  const starter = starters[kind];
  const name = basename(resolve(folder));
  if (!ENTRY_NAME.test(name)) {
    throw new InputError(`"${name}" cannot name a plugin. Use a letter, then up to 63 letters, digits, _ or -.`);
  }
  if (isTaken(name, starter, await loadWithBuiltIns('r9nano'))) {
    throw new InputError(`gcnsim already uses the name "${name}". Choose another, such as my-${name}.`);
  }

  writeFiles(folder, {
    ...(starter.isInstruction ? instructionFiles(name) : starterFiles(kind, name)),
    'config.yaml': configText(name, starter),
    'tsconfig.json': tsconfigText(name),
  });
  const config = join(folder, 'config.yaml');
  writeFileSync(join(folder, SCHEMA_FILE), `${JSON.stringify(configJsonSchema(await loadWithBuiltIns(config)))}\n`);
  const workload = starter.isInstruction ? quotedForShell(join(folder, 'workload.yaml')) : sampleOf(starter);
  return [
    `Wrote ${join(folder, `${name}.ts`)}, with a config and a test. Try:`,
    `  gcnsim run ${workload} --config ${quotedForShell(config)}`,
    `  gcnsim test ${quotedForShell(folder)}`,
  ].join('\n');
}
