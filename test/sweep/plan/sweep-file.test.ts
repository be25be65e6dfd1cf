import { expect } from 'chai';
import { InputError } from '../../../src/base/errors.ts';
import { readSweep, textOf } from '../../../src/sweep/plan/sweep-file.ts';
import { scratchFolder } from '../../support/scratch-folder.ts';

describe('a sweep file', () => {
  const folder = scratchFolder();
  const read = (text) => readSweep(folder.write('sweep.yaml', text));

  it('gives every combination, and a label for each workload', () => {
    folder.write('mine.yaml', '');
    const sweep = read(`
      workloads: [fir, ./mine.yaml, { sample: atax, params: { size: 8 } }, { sample: atax }, [fir, aes], { exec: [sh, 010] }]
      vary: { l1v.size: [16KiB, 32 KB], l2.replacement: [lru, { use: srrip, bits: 3 }], gpus: 2 }
      variants: { stock: , fifo: { l1v.replacement: fifo } }
      flags: --mode functional`);
    expect(sweep.workloads.map(({ label }) => label).join()).to.equal('fir,./mine.yaml,atax size=8,atax,fir+aes,sh');
    expect(sweep.workloads[5].applications[0].command[1]).to.equal('010');
    expect(sweep.combinations.map((settings) => Object.values(settings).map(textOf).join(' '))).to.deep.equal([
      '16KiB lru 2',
      '16KiB {"use":"srrip","bits":3} 2',
      '32 KB lru 2',
      '32 KB {"use":"srrip","bits":3} 2',
    ]);
    expect([sweep.baseline, ...sweep.flags]).to.deep.equal(['stock', '--mode', 'functional']);
  });

  it("takes a workload's name from the sweep, or else from its file", () => {
    folder.write('named.yaml', 'name: Own');
    const { workloads } = read(`workloads: [{ sample: fir, name: A }, { sample: fir, name: B }, named.yaml,
      { file: named.yaml, name: C }, { exec: [sh], name: D }, { together: [fir, aes], name: E }, [named.yaml, aes]]`);
    expect(workloads.map(({ label }) => label).join()).to.equal('A,B,Own,C,D,E,Own+aes');
    expect(workloads[5].applications).to.have.length(2);
  });

  const digits = '[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]';
  const refusals = {
    'vary: {}': '"workloads" is missing',
    'workloads: []': 'is empty',
    'workloads: [fri]': /sweep.yaml:1:13 .*Did you mean "fir"/,
    'workloads: [./missing.yaml]': 'there is no file',
    'workloads: [fir, fir]': 'fir is listed twice',
    'workloads: [fir, { sample: aes, name: fir }]': 'fir is listed twice',
    'workloads: [{ sample: fir, name: }]': 'has no value',
    'workloads: [[{ together: [fir] }]]': 'inside another group',
    'workloads: [{ sample: fir, params: { length: 1 } }]\nvary: { param.length: [2] }': 'sets length too',
    'workloads: [fir]\nflags: --threads 65': 'from 1 to 64',
    'workloads: [fir]\nflags: --threads 0': 'from 1 to 64',
    'workloads: [{ exec: [./sweep.yaml] }]': 'is no executable file',
    'workloads: [{ exec: [sh], params: {} }]': 'unknown key "params"',
    'workloads: [[fir, { exec: [sh] }]]': 'only with other programs',
    'workloads: [fir]\nvarry: {}': 'Did you mean "vary"',
    'workloads: [fir]\nvary: { gpus: [] }': 'has no values',
    'workloads: [fir]\nvary: { l1v: { size: [1k, 2k] } }': 'Join nested keys with dots',
    'workloads: [fir]\nvary:\n  gpus: 1, 2': 'in brackets: [1, 2]',
    'workloads: [fir]\nvary: { gpus: [1, 1] }': '1 is listed twice',
    'workloads: [fir]\nvary: { gpus: [1] }\nvariants: { a: { gpus: 2 } }': '"vary" has this key too',
    'workloads: [fir]\nvariants: { stock: {} }\nbaseline: stok': 'Did you mean "stock"',
    'workloads: [fir]\nflags: --trace t.pb': 'cannot take --trace',
    'workloads: [fir]\nflags: --warmup many': /flags: .*whole number/,
    'workloads: [fir]\nflags: --mode functional --measure 5': 'Use timing mode',
    'formatVersion: 2': 'reads version 1',
    [`workloads: [fir]\nvary: { ${['a', 'b', 'c', 'd', 'e', 'f'].map((key) => `${key}: ${digits}`).join()} }`]:
      '1000000 points',
  };
  it('is refused with the place and the cause of a mistake', () => {
    for (const [text, message] of Object.entries(refusals))
      expect(() => read(text), text).to.throw(InputError, message);
  });
});
