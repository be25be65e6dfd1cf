import { extname } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { checkWritable, writeAtomically, type Contents } from '../../base/output-file.ts';
import { reportToJson } from './json.ts';
import type { Report } from './report.ts';

type Formatter = (report: Report) => Promise<Contents>;

const formatters: ReadonlyMap<string, Formatter> = new Map<string, Formatter>([
  ['.json', async (report) => reportToJson(report)],
  ['.csv', async (report) => (await import('./csv.ts')).reportToCsv(report)],
  ['.html', async (report) => (await import('./html/page.ts')).reportToHtml(report)],
]);

/** Refuses, before a long run, a file that `writeReport` could not write after it. */
export function checkReportFile(file: string): void {
  formatterFor(file);
  checkWritable(file, 'the report');
}

/** Whether the file shows what only a simulation with `profile` collects. */
export function showsProfile(file: string): boolean {
  return extname(file).toLowerCase() === '.html';
}

/** Writes a .json, .csv or .html file, which appears whole or not at all. */
export async function writeReport(report: Report, file: string): Promise<void> {
  await writeAtomically(file, 'the report', await formatterFor(file)(report));
}

function formatterFor(file: string): Formatter {
  const formatter = formatters.get(extname(file).toLowerCase());
  if (formatter) return formatter;
  throw new InputError(`${file}: a report's name must end in one of ${[...formatters.keys()].join(', ')}.`);
}
