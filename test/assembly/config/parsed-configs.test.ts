import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { builtInConfigNames } from '../../../src/assembly/config/layers.ts';
import { parsedFormOf, readConfigSource } from '../../../src/assembly/config/parsed-configs.ts';
import { readSource, SourceValue } from '../../../src/assembly/config/source.ts';
import { packagePath } from '../../../src/base/package-root.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

describe('the parsed form of a built-in config', () => {
  const folder = scratchFolder();

  it('holds what the parser finds, with the same places', () => {
    for (const name of builtInConfigNames()) {
      const file = packagePath('configs', `${name}.yaml`);
      expect(SourceValue.fromStored(JSON.parse(parsedFormOf(file)).value, file), name).to.deep.equal(readSource(file));
    }
  });

  it('is not used for an edited copy', () => {
    const text = readFileSync(packagePath('configs', 'vega64.yaml'), 'utf8');
    const file = folder.write('vega64.yaml', `${text}\nseed: 12345\n`);
    expect(readConfigSource(file).at(['seed']).value).to.equal(12345);
  });
});
