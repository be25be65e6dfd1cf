import { readFileSync } from 'node:fs';
import { packagePath } from '../../src/base/package-root.ts';

export const ENTRY_FILES = {
  gcnsim: 'src/index.ts',
  'gcnsim/component': 'src/component.ts',
  'gcnsim/testing': 'src/testing.ts',
};

export const sourceOf = (entry: string) => readFileSync(packagePath(ENTRY_FILES[entry]), 'utf8');

/** The names between the braces of an import or an export. */
export const namesIn = (list: string) => Array.from(list.matchAll(/(\w+)(?: as \w+)?\s*(?:,|$)/g), ([, name]) => name);

/** Values and types alike. */
export function exportsOf(entry: string) {
  const statements = sourceOf(entry).matchAll(/^export (?:type )?(?:\{([^}]*)\}|(?:\* as|function) (\w+))/gm);
  return [...statements].flatMap(([, list, name]) => name ?? namesIn(list));
}
