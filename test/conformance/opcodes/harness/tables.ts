import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { opcodesOf } from '../../../../src/isa/opcodes/tables.ts';
import { targets, type Target } from '../../../../src/isa/target.ts';
import type { Case, CaseTable } from './case.ts';

const FOLDER = join(import.meta.dirname, '../cases');

const mnemonics = new Map(
  Object.values(targets).map((target) => [target, new Set(opcodesOf(target).map(({ mnemonic }) => mnemonic))]),
);

function appliesTo(target: Target, { mnemonic, code }: Case) {
  if (![...mnemonics.values()].some((known) => known.has(mnemonic))) throw new Error(`No target has ${mnemonic}`);
  const used = new RegExp(`\\b${mnemonic}(_e32|_e64|_sdwa|_dpp)?\\b`).test(code);
  if (!used) throw new Error(`A case of ${mnemonic} does not use it:\n${code}`);
  return mnemonics.get(target)!.has(mnemonic);
}

/** Every table in ../cases. Both the tests and the counts in docs/model/isa.md come from these. */
export function loadTables() {
  return Promise.all(
    readdirSync(FOLDER).map(async (file) => {
      const table: CaseTable = (await import(pathToFileURL(join(FOLDER, file)).href)).default;
      const casesFor = (target: Target) => table(target).filter((one) => appliesTo(target, one));
      return { name: basename(file, '.ts'), casesFor };
    }),
  );
}
