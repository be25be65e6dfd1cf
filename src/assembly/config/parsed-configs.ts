// Parsing a built-in config takes a twentieth of a short run, so the build leaves each in dist/ as JSON.
import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { packagePath } from '../../base/package-root.ts';
import { parseSource, readText, SourceValue, type StoredValue } from './source.ts';

interface ParsedConfig {
  readonly text: string;
  readonly value: StoredValue;
}

export const parsedPathOf = (file: string): string => packagePath('dist', `${basename(file)}.json`);

/** What the build writes to `parsedPathOf(file)`. */
export function parsedFormOf(file: string): string {
  const text = readText(file);
  return JSON.stringify({ text, value: parseSource(text, '').toStored() } satisfies ParsedConfig);
}

/** Any file is parsed anew unless it has the name and the text that a built-in config had at the build. */
export function readConfigSource(file: string): SourceValue {
  const text = readText(file);
  const path = parsedPathOf(file);
  const parsed = existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as ParsedConfig) : undefined;
  return parsed?.text === text ? SourceValue.fromStored(parsed.value, file) : parseSource(text, file);
}
