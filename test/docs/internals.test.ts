import { existsSync, readdirSync } from 'node:fs';
import { expect } from 'chai';
import { packagePath } from '../../src/base/package-root.ts';
import { pages, textOf } from './pages.ts';

const namesIn = (text: string) => Array.from(text.matchAll(/`([^`]+)`/g), ([, name]) => name);

describe('the pages on the internals', () => {
  const layers = Array.from(
    textOf('docs/internals/architecture.md').matchAll(/^\| (`.*?) \|(.*)/gm),
    ([, places, holds]) => namesIn(places).map((place) => ({ place, holds })),
  ).flat();
  const ofSource = layers.filter(({ place }) => place.startsWith('src/'));

  it('list the layers in the order that the linter holds', () => {
    const linted = Array.from(textOf('.oxlint-layers.json').matchAll(/"(src\/[\w.-]+)/g), ([, place]) => place);
    expect(ofSource.map(({ place }) => place)).to.deep.equal(linted);
  });

  it('name the subfolders of each layer', () => {
    const unnamed = ofSource
      .filter(({ place }) => !place.endsWith('.ts'))
      .flatMap(({ place, holds }) =>
        readdirSync(packagePath(place), { withFileTypes: true })
          .filter((entry) => entry.isDirectory() && !namesIn(holds).includes(entry.name))
          .map(({ name }) => `${place}/${name}`),
      );
    expect(unnamed).to.deep.equal([]);
  });

  it('name only files that exist', () => {
    const paths = pages
      .filter((page) => page.startsWith('docs/internals/'))
      .flatMap((page) => namesIn(textOf(page)))
      // Capitals stand for a name of the reader's.
      .filter((name) => /^(src|components|test|samples|configs|docs)\/[a-z./-]*$/.test(name));
    expect(paths).to.have.length.above(20);
    expect(paths.filter((path) => !existsSync(packagePath(path)))).to.deep.equal([]);
  });
});
