import { expect } from 'chai';
import { InputError } from '../../src/base/errors.ts';
import { readWorkload } from '../../src/workload/read-workload.ts';
import { scratchFolder } from '../support/scratch-folder.ts';

describe("aliases in a workload file's launches", () => {
  const folder = scratchFolder();
  const launch = (kernel) => `{ kernel: ${kernel}, grid: [64], workgroup: [64], args: [${Array(200).fill(1).join()}] }`;
  const read = (items) => readWorkload(folder.write('w.yaml', `source: k.cl\nlaunches: [${items}]`)).launches;

  it('may repeat more values than a file can hold', () => {
    const launches = read([`&a ${launch('ping')}`, `&b ${launch('pong')}`, ...Array(5000).fill('*a, *b')]);
    expect(launches.map(({ kernel }) => kernel).join()).to.equal(Array(5001).fill('ping,pong').join());
  });

  it('follow an anchor that is given again, and need one', () => {
    const launches = read([`&a ${launch('old')}`, '*a', `&a ${launch('new')}`, '*a']);
    expect(launches.map(({ kernel }) => kernel)).to.deep.equal(['old', 'old', 'new', 'new']);
    expect(() => read(['*a'])).to.throw(InputError, 'no anchor &a');
  });
});
