import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect } from 'chai';
import { parse } from 'yaml';
import { configJsonSchema } from '../../../src/assembly/config/json-schema.ts';
import { loadConfig } from '../../../src/assembly/config/load-config.ts';
import { packagePath } from '../../../src/base/package-root.ts';
import { builtIns } from '../../../src/built-ins.ts';

describe('the JSON Schema of configs', () => {
  let config;
  let validate;
  before(async () => {
    config = await loadConfig('r9nano', { builtIns });
    const ajv = new Ajv({ strictTypes: false, inlineRefs: false, code: { optimize: false } });
    validate = ajv.compile(JSON.parse(JSON.stringify(configJsonSchema(config))));
  });

  it('accepts every shipped config, and one with all its defaults', () => {
    const files = readdirSync(packagePath('configs'), { recursive: true }).filter((file) => file.endsWith('.yaml'));
    expect(files).to.include('mi300a.yaml');
    for (const file of files) {
      expect(
        validate(parse(readFileSync(packagePath('configs', file), 'utf8'))),
        file + JSON.stringify(validate.errors),
      ).to.equal(true);
    }
    expect(validate(config.toJSON()), JSON.stringify(validate.errors)).to.equal(true);
  });

  it('knows what an inherited component takes, unless it is replaced', () => {
    const accepts = (l1v) => validate({ extends: 'r9nano', components: { l1v } });
    const good = [
      { size: '32KiB', replacement: { use: 'srrip', bits: 3 } },
      { use: 'ideal-memory', latency: '1ns' },
      null,
    ];
    const bad = [
      { sise: 1 },
      { ways: 0 },
      { replacement: 'lur' },
      { replacement: { use: 'lru', bits: 3 } },
      { use: 'ideal-memory', ways: 4 },
    ];
    expect(good.map(accepts)).to.deep.equal(good.map(() => true));
    expect(bad.map(accepts)).to.deep.equal(bad.map(() => false));
  });
});
