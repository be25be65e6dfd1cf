import { readFileSync } from 'node:fs';
import { packagePath } from '../../../../src/base/package-root.ts';
import { decode } from '../../../../src/isa/decode.ts';
import { refusedClasses } from '../../../../src/isa/opcodes/opcode.ts';
import { opcodesOf } from '../../../../src/isa/opcodes/tables.ts';
import { targets, type Target } from '../../../../src/isa/target.ts';
import { mnemonicsIn, readWithLlvm } from '../../../isa/llvm/llvm-mc.ts';
import { sweep } from '../../../isa/llvm/samples.ts';
import { loadTables } from '../harness/tables.ts';

export const PAGE = packagePath('docs', 'model', 'isa.md');

export interface Coverage {
  readonly target: Target;
  readonly known: ReadonlySet<string>;
  readonly decoded: ReadonlySet<string>;
  readonly executed: ReadonlySet<string>;
  readonly tested: ReadonlySet<string>;
}

export async function measureCoverage(): Promise<Coverage[]> {
  const [samples, tables] = [sweep(), await loadTables()];
  const code = new DataView(Uint32Array.from(samples.flat()).buffer);
  return Object.values(targets).map((target) => {
    const opcodes = samples.flatMap((_, index) => decode(target, code, 8 * index)?.opcode ?? []);
    const cases = tables.flatMap(({ casesFor }) => casesFor(target));
    const namesOf = (items: readonly { mnemonic: string }[]) => new Set(items.map(({ mnemonic }) => mnemonic));
    return {
      target,
      known: mnemonicsIn(readWithLlvm(target, samples)),
      decoded: namesOf(opcodes),
      executed: namesOf(opcodes.filter(({ refused }) => !refused)),
      tested: namesOf(cases.filter(({ fails, failsByDesign }) => !fails || failsByDesign)),
    };
  });
}

/** With the columns padded as Prettier leaves them. */
function markdownTable(rows: readonly (string | number)[][]) {
  const texts = rows.map((row) => row.map(String));
  const widths = texts[0].map((_, column) => Math.max(...texts.map((row) => row[column].length)));
  const rule = widths.map((width, column) => (column === 0 ? '-' : ':').padStart(width, '-'));
  const padded = (row: string[]) =>
    row.map((text, column) => text[column === 0 ? 'padEnd' : 'padStart'](widths[column]));
  return [texts[0], rule, ...texts.slice(1)].map((row) => `| ${padded(row).join(' | ')} |`).join('\n');
}

function section({ target, known, decoded, executed, tested }: Coverage) {
  const opcodes = opcodesOf(target);
  const columns = [known, decoded, executed, tested];
  const groups = [...new Set(opcodes.map(({ encoding }) => encoding)), ...refusedClasses];
  const rows = groups.flatMap((group) => {
    const members = opcodes.filter(({ encoding, refused }) => (refused ?? encoding) === group);
    if (members.length === 0) return [];
    const counts = columns.map((column) => members.filter(({ mnemonic }) => column.has(mnemonic)).length);
    return [[members[0].refused ? `Refused: ${group}` : group, ...counts]];
  });
  const heading = ['Encoding', 'LLVM knows', 'Decode', 'Execute', 'Tested'];
  return `### ${target.name}\n\n${markdownTable([heading, ...rows, ['All', ...columns.map(({ size }) => size)]])}\n`;
}

/** The page as it is on disk, with its tables made afresh. They run from the first target's heading to the end. */
export function currentPage(coverages: readonly Coverage[]) {
  const [prose] = readFileSync(PAGE, 'utf8').split(`### ${coverages[0].target.name}\n`);
  return prose + coverages.map(section).join('\n');
}
