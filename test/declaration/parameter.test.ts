import { expect } from 'chai';
import { InputError, parameter } from 'gcnsim/component';
import { parseSource } from '../../src/assembly/config/source.ts';
import { readParameter } from '../../src/assembly/config/values.ts';

const read = (kind, text, options?) => readParameter(parameter[kind]('', options), parseSource(text, 'file'));

describe('parameters', () => {
  it('take a quantity as people write it', () => {
    const spellings = [
      ['bytes', 32_768, ['32KiB', '32 KB', '32k', '32 kB', '0x8000', '32768', '32_768', '0.03125MiB', '"32768"']],
      ['integer', 1_000_000, ['1e6', '1000000', '1_000_000', '0xF4240', '1.0e6', '+1000000']],
      ['frequency', 2_100_000_000, ['2.1GHz', '2100 MHz', '2.1 ghz']],
      ['duration', 1_500_000, ['1.5us', '1500 ns', '1.5µs', '1.5 μs']],
      ['bandwidth', 512_000_000_000, ['512GB/s', '0.512 TB/s', '512 GBps']],
      ['cycles', 12, ['12', '12 cycles', '012']],
    ];
    for (const [kind, value, texts] of spellings)
      for (const text of texts) expect(read(kind, text), text).to.equal(value);
  });

  it('name what is ambiguous or out of range', () => {
    for (const [kind, text, reason, options] of [
      ['bytes', '32Kb', 'could mean bits or bytes'],
      ['bandwidth', '100Gb/s', 'could mean bits or bytes'],
      ['bytes', '1,024', 'the comma in "1,024" is ambiguous'],
      ['duration', '100', 'needs a unit'],
      ['frequency', '1GB', 'expected a value such as 1GHz'],
      ['integer', '1.5', 'not a whole number'],
      ['integer', '-1', 'too small: the least is 0'],
      ['integer', '.inf', 'expected a value'],
      ['integer', 'true', 'expected a value'],
      ['bytes', '3KiB', 'too large: the most is 2KiB', { max: 2048 }],
      ['bytes', '48', 'not a power of two', { powerOfTwo: true }],
      ['bytes', '6', 'not a multiple of 4B', { multipleOf: 4 }],
      ['flag', 'yes', 'expected true or false'],
    ]) {
      expect(() => read(kind, text, options), text).to.throw(InputError, reason);
    }
  });

  it('nest, and print what reads back the same', () => {
    const declared = parameter.section('', {
      sizes: parameter.list('', parameter.bytes('')),
      costs: parameter.table('', parameter.duration('')),
      limit: parameter.optional(parameter.integer('')),
    });
    const value = readParameter(declared, parseSource('{ sizes: [1k, 96], costs: { a: 2000ps } }', 'file'));
    expect(value).to.deep.equal({ sizes: [1024, 96], costs: { a: 2000 }, limit: undefined });
    expect(declared.format(value)).to.deep.equal({ sizes: ['1KiB', '96B'], costs: { a: '2ns' }, limit: 'none' });
    expect(readParameter(declared, parseSource(JSON.stringify(declared.format(value)), 'file'))).to.deep.equal(value);
  });
});
