import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect } from 'chai';
import { packagePath } from '../../src/base/package-root.ts';
import { FENCED, pages, textOf } from './pages.ts';

const proseOf = (page: string) => textOf(page).replace(FENCED, '');

/** As GitHub makes them. */
function anchorsOf(page: string) {
  return Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

describe('the manual', () => {
  it('has no broken link', () => {
    const broken = pages.flatMap((page) =>
      [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return existsSync(packagePath(target)) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : page + link;
      }),
    );
    expect(broken).to.deep.equal([]);
  });

  it('is listed whole in its index', () => {
    const listed = (page) => textOf('docs/README.md').includes(`](${relative('docs', page)})`);
    expect(pages.filter((page) => !page.endsWith('README.md') && !listed(page))).to.deep.equal([]);
  });
});
