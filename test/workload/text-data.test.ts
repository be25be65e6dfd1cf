import fc from 'fast-check';
import { expect } from 'chai';
import { InputError } from '../../src/index.ts';
import { bytesOf } from '../../src/runtime/memory/element-types.ts';
import { readWorkload } from '../../src/workload/read-workload.ts';
import { classifyData } from '../../src/workload/text-data.ts';
import { kernelBytes } from '../code-object/fixtures.ts';
import { scratchFolder } from '../support/scratch-folder.ts';

const utf16 = (text) => Buffer.from(text, 'utf16le');

describe("a text file as a buffer's data", () => {
  const folder = scratchFolder();
  before(() => folder.write('k.hsaco', kernelBytes('workload.gfx803')));

  function declare(fields, contents, name) {
    folder.write(name, contents);
    return readWorkload(folder.write('w.yaml', `codeObject: k.hsaco\nbuffers: { x: { ${fields} } }\nlaunches: []`))
      .buffers[0];
  }

  function read(contents, fields = 'type: f32', name = 'x.dat') {
    const buffer = declare(`${fields}, file: ${name}`, contents, name);
    return [...buffer.contents!(buffer.length)];
  }

  for (const [form, contents] of Object.entries({
    'numpy.savetxt': '1.500000000000000000e+00\n-2.000000000000000000e+00\n3.000000000000000000e+02\n2.5e-01\n',
    'a header of 100 kB': `# ${'name '.repeat(20_000)}\n1.5 -2 300 0.25\n`,
    'a matrix under a comment': '# 2 by 2\n  1.5  -2\n  300   .25  # last\n\n',
    'CSV with a header, a BOM and CRLF': '\ufeff"x 1",y\r\n1.5, -2\r\n"300",0.25\r\n',
    'semicolons, under a title in Latin-1': Buffer.from('Zeit in µs\n\na;b\n1.5;-2;\n300;0.25;', 'latin1'),
    tabs: 'a\tb\r1.5\t-2\r300\t0.25\r',
    'a tab after each value': '1.5\t-2\t\n300\t0.25\t\n',
    'empty rows around a table': 'Results,\n,\nx,y\n1.5,-2\n300,0.25\n,\n,\n',
    'one line': '1.5,-2,3e2,+0.25',
    'UTF-16': utf16('\ufeffx\r\n1.5\r\n-2\r\n300\r\n0.25\r\n'),
    'big-endian UTF-16': utf16('\ufeff1.5 -2 300 0.25\n').swap16(),
  })) {
    it(`is read as numbers: ${form}`, () => {
      for (const name of ['x.dat', 'x.bin', 'x.csv'])
        expect(read(contents, 'type: f32', name)).to.deep.equal([1.5, -2, 300, 0.25]);
    });
  }

  it('keeps every digit of an integer, and special floats', () => {
    expect(read('18446744073709551615\n0x10\n3.000000000000000000e+00\n', 'type: u64')).to.deep.equal([
      2n ** 64n - 1n,
      16n,
      3n,
    ]);
    expect(read('nan\n-inf\n-0\n')).to.deep.equal([NaN, -Infinity, -0]);
    expect(read('1,2\n3,4\n', 'type: i32')).to.deep.equal([1, 2, 3, 4]);
  });

  it('is read for expect too', () => {
    expect([...declare('type: i16, expect: y.txt', '1\n2\n', 'y.txt').expectation!.contents(2)]).to.deep.equal([1, 2]);
    const raw = declare('type: i16, expect: { file: y.txt, format: raw }', '1\n2\n', 'y.txt');
    expect([...raw.expectation!.contents(2)]).to.deep.equal([0x0a31, 0x0a32]);
  });

  for (const [contents, message, type = 'f32'] of [
    ['1,5\n2,25\n', 'line 1: "1,5" could be one number or several'],
    ['1,000\n2,000\n', 'could be one number or several', 'i32'],
    ['a;b\n1,5;2\n', 'line 2: the comma in "1,5" is ambiguous'],
    [',x\n0,1.5\n1,2.5\n', 'line 1: its first column has no name'],
    ['1,2,3\n4,,6\n', 'line 2: a value is missing'],
    ['1,2,3\n,,\n4,5,6\n', 'line 2: its values are missing'],
    ['x,y,z\n1,2,\n4,5,\n', 'line 2: it has no value for "z"'],
    ['3\n1 2 3\n', 'line 2: it has 3 values, and line 1 has 1'],
    ['NA\n1\n2\n', 'line 1: "NA" is not a number'],
    ['1\n#N/A\n2\n', 'line 2: "#N/A" is not a number'],
    ['1.0x\n1\n2\n', 'line 1: "1.0x" is not a number'],
    ['a,1.5\nb,2.5\n', 'line 1: "a" is not a number'],
    ['[1.0, 2.0, 3.0]\n', 'is not a number'],
    ['1\n2.5\n', 'line 2: 2.5 is not a whole number', 'u32'],
    [' (1.0e+00+2.0e+00j)\n (3.0e+00-4.0e+00j)\n', '"(1.0e+00+2.0e+00j)" is not a number'],
    ['1.0f, 2.0f, 3.0f, 4.0f,\n', '"1.0f" is not a number'],
    ['1f\na0\nbc\n0d\n', '"1f" is not a number', 'u16'],
    ['True\nFalse\nTrue\n', '"True" is not a number'],
    ['\u22121.5\n\u22122.5\n\u22123.5\n', '"\u22121.5" is not a number'],
    ['id,name,city,land,note\n1,a,b,c,d\n2,e,f,g,h\n', 'line 2: "a" is not a number'],
    ['33333333', 'it could be a number as text, or raw data'],
    [utf16('1.5\n2.5\n3.5\n'), 'UTF-16 text with no byte order mark'],
  ] as [string | Buffer, string, string?][]) {
    it(`is refused by name: ${message}`, () => {
      expect(() => read(contents, `type: ${type}`))
        .to.throw(InputError, message)
        .with.property('message')
        .that.contains('x.dat: ');
    });
  }

  it('stays raw in a buffer of bytes', () => {
    expect(read('1\n2\n', 'type: u8')).to.deep.equal([49, 10, 50, 10]);
    expect(() => read('1\n2\n', 'type: u8', 'x.csv')).to.throw(InputError, 'format: text');
  });

  it('goes by format where that is given', () => {
    expect(read('1\n2\n', 'type: u8, format: text')).to.deep.equal([1, 2]);
    expect(read('1,5\n', 'type: f32, format: text')).to.deep.equal([1, 5]);
    expect(read('3333', 'type: u32, format: raw')).to.deep.equal([0x33333333]);
    expect(() => declare('type: u8, length: 1, format: raw', '', 'x.dat')).to.throw(InputError, 'Add "file"');
  });

  it('is not seen in raw data', () => {
    // The bytes of 0.7 spell "333?".
    expect(read(bytesOf(new Float32Array(8).fill(0.7)))).to.deep.equal(Array(8).fill(Math.fround(0.7)));
    expect(classifyData(Buffer.from('Words that a kernel hashes,\nwith 1 number among them.\n'))).to.equal('raw');
    const arrays = fc.oneof(
      fc.float32Array({ minLength: 4, noNaN: true, min: -1000, max: 1000 }),
      fc.uint32Array({ minLength: 4, max: 127 }),
      fc.uint8Array({ minLength: 16 }),
    );
    fc.assert(
      fc.property(arrays, (data) => classifyData(bytesOf(data)) === 'raw'),
      { seed: 1, numRuns: 2000 },
    );
  });
});
