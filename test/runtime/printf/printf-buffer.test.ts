import { expect } from 'chai';
import { AddressSpace } from '../../../src/execution/memory/address-space.ts';
import { Store } from '../../../src/execution/memory/store.ts';
import { PRINTF_BUFFER_BYTES, PrintfBuffer } from '../../../src/runtime/printf/printf-buffer.ts';
import { kernelBytes } from '../../code-object/fixtures.ts';
import { withModule } from '../../support/with-module.ts';
import { conversionOutput, printConversions } from './expected.ts';

describe('printf in OpenCL kernels', () => {
  for (const target of ['gfx803', 'gfx942']) {
    for (const mode of ['functional', 'timing'] as const) {
      it(`prints what C prints on ${target} in ${mode} mode`, async () => {
        const printed = await withModule(kernelBytes(`printf.${target}`), target, printConversions, { mode });
        expect(printed).to.equal(conversionOutput);
      });
    }
  }

  it("prints each work-item's line once, and one launch after another", async () => {
    const printed = await withModule(kernelBytes('printf.gfx803'), 'gfx803', (host, module) => {
      for (const grid of [192, 1]) host.launch(module.kernel('each_work_item'), { grid, workgroup: 64 });
    });
    const lines = printed.split('\n');
    expect(lines.slice(0, 192)).to.have.members(Array.from({ length: 192 }, (_, id) => `work-item ${id}`));
    expect(lines.slice(192)).to.deep.equal(['work-item 0', '']);
  });

  it('warns once, however many launches fill the buffer', async () => {
    let warnings = 0;
    const floodTwice = (host, module) => {
      const args = [host.allocate('i32', 1), Math.ceil(PRINTF_BUFFER_BYTES / (16 * 8))];
      for (let count = 0; count < 2; count++) host.launch(module.kernel('flood'), { grid: 1, workgroup: 1, args });
    };
    const onPrint = (_, { channel }) => void (warnings += Number(channel === 'stderr'));
    await withModule(kernelBytes('printf.gfx803'), 'gfx803', floodTwice, { onPrint });
    expect(warnings).to.equal(1);
  });

  it('keeps what fits in the buffer, fails the other calls, and warns', async () => {
    // A record is an id and sixteen longs, and the buffer has a header of 8 bytes.
    const fitting = Math.floor((PRINTF_BUFFER_BYTES - 8) / (4 + 16 * 8));
    const printed = { stdout: '', stderr: '' };
    await withModule(
      kernelBytes('printf.gfx803'),
      'gfx803',
      async (host, module) => {
        const failures = host.allocate('i32', 1);
        host.launch(module.kernel('flood'), { grid: 1, workgroup: 1, args: [failures, fitting + 5] });
        expect([...(await failures.read())]).to.deep.equal([5]);
      },
      { onPrint: (text, { channel }) => void (printed[channel] += text) },
    );
    expect(printed.stdout.split('\n')).to.have.length(fitting + 1);
    expect(printed.stderr).to.match(/^flood: The printf buffer .* is full/);
  });
});

describe('a printf buffer', () => {
  function outputOf(printfFormats: string[], records: number[]) {
    const memory = new AddressSpace(new Store());
    const buffer = new PrintfBuffer(memory, { printfFormats });
    memory.view(buffer.address, 4).setUint32(0, 4 * records.length, true);
    memory.bytes(buffer.address + 8, 4 * records.length).set(new Uint8Array(Uint32Array.from(records).buffer));
    const output = buffer.finish();
    expect(memory.find(buffer.address)).to.equal(undefined);
    return output;
  }

  it('ignores surplus arguments, and prints pointers in hexadecimal', () => {
    expect(outputOf(['1:3:8:4:%p %p'], [1, 0x10, 0xab, 0x20])).to.deep.equal({
      text: '0xab00000010 0x20',
      warning: undefined,
    });
  });

  it('prints a format that does not match its arguments as it stands, and says so', () => {
    const { text, warning } = outputOf(['1:1:4:%d %d\\n', '2:1:4:%d'], [1, 5, 2, 6]);
    expect(text).to.equal('%d %d\n6');
    expect(warning).to.include('"%d %d\\n" as it stands');
  });

  it('keeps the output before a record that was overwritten', () => {
    const { text, warning } = outputOf(['1:1:4:%d'], [1, 5, 99, 6]);
    expect(text).to.equal('5');
    expect(warning).to.include('overwrote the printf buffer');
  });
});
