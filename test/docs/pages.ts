import { readdirSync, readFileSync } from 'node:fs';
import { packagePath } from '../../src/base/package-root.ts';

const docs = readdirSync(packagePath('docs'), { recursive: true, encoding: 'utf8' }).map((name) => `docs/${name}`);
export const pages = ['README.md', ...docs.filter((name) => name.endsWith('.md'))];

export const textOf = (page: string) => readFileSync(packagePath(page), 'utf8');

export const FENCED = /^( *)```(\w*)(?: title="(.+)")?\n([^]*?)^\1```$/gm;

/** The fenced blocks of a page. One that is a whole file names it in a title, or in a comment on its first line. */
export function blocksOf(page: string) {
  return Array.from(textOf(page).matchAll(FENCED), ([, , language, title, body]) => ({
    language,
    body,
    file: title ?? /^(?:#|\/\/) ([\w-]+\.\w+)\n/.exec(body)?.[1],
  }));
}
