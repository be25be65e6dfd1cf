import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { SourceValue } from '../../assembly/config/source.ts';
import { isFile } from '../../base/input-file.ts';
import { suggest } from '../../base/suggest.ts';
import { sampleNames } from '../../jobs/sample-job.ts';
import { findProgram } from '../../toolchain/programs.ts';
import { Fields, readPath } from '../../workload/fields.ts';

/** One process of a run. Its paths are absolute. */
export type Application =
  | { readonly kind: 'sample'; readonly name: string; readonly params: Readonly<Record<string, string>> }
  | { readonly kind: 'file'; readonly name: string; readonly file: string; readonly compiledCode?: string }
  | {
      readonly kind: 'exec';
      readonly name: string;
      readonly command: readonly string[];
      readonly inputs: readonly string[];
    };

export interface SweepWorkload {
  /** Unique in the sweep. */
  readonly label: string;
  readonly source: SourceValue;
  /** They run together. */
  readonly applications: readonly Application[];
}

function readSample(name: SourceValue, params?: SourceValue): Application {
  if (!sampleNames.includes(name.text))
    name.fail(`no sample is named "${name.text}". ${suggest(name.text, sampleNames)}`);
  const given = Array.from(params?.entries() ?? [], ([key, value]) => [key, value.text] as const);
  return { kind: 'sample', name: name.text, params: Object.fromEntries(given) };
}

function readExistingFile(source: SourceValue, folder: string): string {
  const file = readPath(source, folder);
  return isFile(file) ? resolve(file) : source.fail(`there is no file ${file}. Paths are relative to the sweep file`);
}

function readCommand(list: SourceValue, inputs: SourceValue | undefined, folder: string): Application {
  const [program, ...args] = list.items();
  if (!program) list.fail('names no program. Give one with its arguments, as in [./app, "1024"]');
  const isBare = program.text === basename(program.text);
  const path =
    findProgram(isBare ? program.text : resolve(readPath(program, folder))) ??
    program.fail(`"${program.text}" is no executable file${isBare ? ` on PATH. Write ./${program.text}` : ''}`);
  return {
    kind: 'exec',
    name: program.text,
    command: [resolve(path), ...args.map(({ text }) => text)],
    inputs: inputs?.items().map((input) => readExistingFile(input, folder)) ?? [],
  };
}

function readApplication(source: SourceValue, folder: string): Application {
  if (!source.isMap) {
    const isSample =
      /^[\w-]*$/.test(source.text) && (sampleNames.includes(source.text) || !existsSync(resolve(folder, source.text)));
    return isSample ? readSample(source) : { kind: 'file', name: source.text, file: readExistingFile(source, folder) };
  }
  const { key, source: value } =
    new Fields(source, ['sample', 'params', 'exec', 'inputs']).oneOf(['sample', 'exec']) ??
    source.fail('names nothing to run. Add sample: NAME, or exec: [PROGRAM, ARGUMENTS...]');
  const detail = key === 'sample' ? 'params' : 'inputs';
  const details = source.entries([key, detail]).get(detail);
  return key === 'sample' ? readSample(value, details) : readCommand(value, details, folder);
}

function describeDetails(application: Application): string[] {
  if (application.kind === 'sample') return Object.entries(application.params).map((pair) => pair.join('='));
  return application.kind === 'exec' ? application.command.slice(1) : [];
}

export function readWorkloads(list: SourceValue, folder: string): SweepWorkload[] {
  const workloads = (list.isList ? list.items() : [list]).map((source) => {
    const applications = (source.isList ? source.items() : [source]).map((item) => readApplication(item, folder));
    if (applications.length === 0) source.fail('lists nothing to run together');
    if (new Set(applications.map(({ kind }) => kind === 'exec')).size > 1) {
      source.fail('a program can run together only with other programs');
    }
    const brief = applications.map(({ name }) => name).join('+');
    const full = applications.map((each) => [each.name, ...describeDetails(each)].join(' ')).join('+');
    return { source, applications, brief, full };
  });
  if (workloads.length === 0) list.fail('is empty. List some, as in [fir, ./mine.yaml]');
  const countsOf = (names: readonly string[]): Map<string, number> =>
    names.reduce((counts, name) => counts.set(name, (counts.get(name) ?? 0) + 1), new Map<string, number>());
  const [briefs, fulls] = [countsOf(workloads.map(({ brief }) => brief)), countsOf(workloads.map(({ full }) => full))];
  return workloads.map(({ source, applications, brief, full }) => {
    if (fulls.get(full)! > 1) source.fail(`${full} is listed twice`);
    return { label: briefs.get(brief) === 1 ? brief : full, source, applications };
  });
}
