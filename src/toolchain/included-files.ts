import { dirname, resolve } from 'node:path';
import { readRegularFile } from '../base/input-file.ts';
import { identityOf } from '../base/output-file.ts';

const INCLUDE = /^[ \t]*(?:#[ \t]*include|\.include|\.incbin)[ \t]*["<]([^">\n]+)[">]/gm;

function valuesOf(option: RegExp, flags: readonly string[]): string[] {
  return flags.flatMap((flag, index) =>
    option.test(flag) ? flag.replace(option, '') || (flags[index + 1] ?? []) : [],
  );
}

function textOf(file: string): string | undefined {
  try {
    return readRegularFile(file).toString();
  } catch {
    return undefined;
  }
}

/** The user's files that a source may include, under any condition. The compiler's own are left out. */
export function includedFiles(source: string, flags: readonly string[]): string[] {
  const folders = ['.', ...valuesOf(/^-(I|iquote|isystem)/, flags)];
  const candidates = new Set([source, ...valuesOf(/^-include/, flags)]);
  const found = new Map<string, string>();
  for (const file of candidates) {
    const text = found.has(identityOf(file)) ? undefined : textOf(file);
    if (text === undefined) continue;
    found.set(identityOf(file), file);
    for (const [, name] of text.matchAll(INCLUDE)) {
      for (const folder of [dirname(file), ...folders]) candidates.add(resolve(folder, name));
    }
  }
  return [...found.values()].filter((file) => file !== source);
}
