import { expect } from 'chai';
import { describeLdsOverruns } from '../../../src/execution/waves/lds-overruns.ts';
import { judge } from '../../../src/sweep/results/verdict.ts';

describe("a sweep's verdict on a run that went past its LDS", () => {
  const overrun = { kernel: 'tile', offset: 0x1a4, instruction: 'ds_write_b32 v0, v1', accesses: 3, address: 64 };
  const ldsOverruns: any = [overrun, { ...overrun, offset: 0x1b0 }].map((each) => ({ ...each, allocatedBytes: 0 }));
  const verdict = (code, check, lastWords = '', partial = false) => {
    const log = [`Check  ${check}`, ...describeLdsOverruns(ldsOverruns), lastWords].join('\n');
    const processes = [{ check: check.startsWith('FAILED') ? 'failed' : check }];
    return judge(code, null, { ldsOverruns, processes, partial } as any, log);
  };
  const WARNING = /WARNING: LDS .* in tile at 0x1a4 \(ds_write_b32 v0, v1\) and 1 other instruction\.$/;

  it('names the kernel and the instruction, for a right result and a wrong one', () => {
    expect(verdict(0, 'passed').status).to.equal('ok');
    expect(verdict(0, 'passed').cause).to.match(WARNING);
    expect(verdict(1, 'FAILED: x[0] is 0').cause)
      .to.match(/^x\[0\] is 0\. /)
      .and.to.match(WARNING);
  });

  it('does not take the warning for the cause of another failure', () => {
    expect(verdict(3, 'not reached', 'Memory fault', true)).to.deep.equal({ status: 'fault', cause: 'Memory fault' });
    expect(verdict(9, 'none')).to.deep.equal({ status: 'failed', cause: 'The program exited with 9.' });
  });
});
