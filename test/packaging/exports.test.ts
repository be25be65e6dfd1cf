import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import * as host from 'gcnsim';
import * as component from 'gcnsim/component';
import * as testing from 'gcnsim/testing';
import { packagePath } from '../../src/base/package-root.ts';
import { ENTRY_FILES, exportsOf, namesIn, sourceOf } from './entry-points.ts';

const textsIn = (folder: string, extension: string) =>
  readdirSync(packagePath(folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith(extension))
    .map((name) => readFileSync(packagePath(folder, name), 'utf8'));

describe('the entry points', () => {
  const code = textsIn('docs', '.md').flatMap((page) => page.match(/```[^]*?```|`[^`\n]+`/g) ?? []);
  const shown = new Set(code.join(' ').match(/\w+/g));

  it('list each export by name', () => {
    for (const entry of Object.keys(ENTRY_FILES)) expect(sourceOf(entry)).not.to.match(/export (type )?\* from/);
    expect(exportsOf('gcnsim')).to.include.members(Object.keys(host));
    expect(exportsOf('gcnsim/component')).to.include.members(Object.keys(component));
    expect(exportsOf('gcnsim/testing')).to.include.members(Object.keys(testing));
  });

  it('give plugins only what the manual shows, or a built-in component or a sample plugin uses', () => {
    const sources = [...textsIn('components', '.ts'), ...textsIn('samples/plugins', '.ts')].join('\n');
    const imports = sources.matchAll(/import (?:type )?\{([^}]*)\} from 'gcnsim\/component'/g);
    const used = new Set([...imports].flatMap(([, list]) => namesIn(list)));
    expect(exportsOf('gcnsim/component').filter((name) => !used.has(name) && !shown.has(name))).to.deep.equal([]);
  });

  it('give programs and tests only functions and classes that the manual shows', () => {
    expect([...Object.keys(host), ...Object.keys(testing)].filter((name) => !shown.has(name))).to.deep.equal([]);
  });
});
