import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { configFor, createSimulation, InputError, SimulationError } from '../../../src/index.ts';
import { kernelFile, kernelsOf, modes, oneItem, rejection, start } from '../../support/simulate.ts';

describe('kernel arguments', () => {
  let host, kernels, out;
  before(async () => {
    ({ host, kernels } = await start({ mode: 'functional' }, 'arguments'));
    out = host.allocate('u32', 20, { name: 'out' });
  });

  const scalars = [-128, 255, -32768, 65535, -(2 ** 31), 2 ** 32 - 1, -5, 2n ** 64n - 1n, 1.5, -2];
  const launchScalars = (changes) =>
    host.launch(kernels.scalars, { ...oneItem, args: [out, ...Object.assign([...scalars], changes)] });
  const aggregates = [Uint32Array.of(1, 2, 3, 4), { hex: '05000000 00010000' }, { f32: 1 }, null];
  const launchAggregates = (changes) =>
    host.launch(kernels.aggregates, { ...oneItem, args: [out, ...Object.assign([...aggregates], changes)] });

  it('passes every scalar type, up to its limits', async () => {
    launchScalars({});
    const integers = scalars.slice(0, 8).map((value) => BigInt.asUintN(64, BigInt(value)));
    expect([...(await out.as('u64').read())]).to.deep.equal([...integers, 0x3fc00000n, 0xc000000000000000n]);
  });

  it('passes vectors, structs, typed values and null', async () => {
    launchAggregates({});
    expect([...(await out.subarray(0, 8).read())]).to.deep.equal([1, 2, 3, 4, 5, 256, 0x3f800000, 1]);
  });

  it('takes arguments that the caller has laid out', async () => {
    const { iota } = await kernelsOf(host);
    expect(iota.parameters.map(({ offset, sizeBytes }) => [offset, sizeBytes]).flat()).to.deep.equal([0, 8, 8, 4]);
    // The last four bytes are a struct's padding, and lie where a hidden argument might.
    const argumentBytes = new Uint8Array(BigUint64Array.of(BigInt(out.address), 0xffffffff_00000007n).buffer);
    host.launch(iota, { grid: 2, workgroup: 2, argumentBytes });
    expect([...(await out.subarray(0, 2).read())]).to.deep.equal([7, 8]);
    const launch = (options) => () => host.launch(iota, { ...oneItem, ...options });
    expect(launch({ argumentBytes: argumentBytes.subarray(5) })).to.throw(InputError, 'takes 12 bytes of arguments');
    expect(launch({ argumentBytes, args: [] })).to.throw(InputError, 'not both');
  });

  it('places LDS arguments after the static LDS, each at its alignment', async () => {
    host.launch(kernels.lds_layout, { ...oneItem, args: [out, { lds: 13 }, { lds: 64 }] });
    expect([...(await out.subarray(0, 3).read())]).to.deep.equal([0, 20, 48]);
  });

  it('lays out typed arguments for a kernel without metadata', async () => {
    const { bare } = await kernelsOf(host, 'bare');
    const launch = (args) => host.launch(bare, { ...oneItem, args });
    launch([{ u32: 40 }, out.subarray(3), { i32: 2 }]);
    expect((await out.read())[3]).to.equal(42);
    expect(() => launch([40, out, { i32: 2 }])).to.throw(InputError, /argument 1: .*no scalar type.*\{ u32: VALUE \}/);
    expect(() => launch([{ u32: 1 }, out, { u64: 2 }])).to.throw(InputError, 'takes 20 bytes of arguments');
  });

  const refusals = {
    'a char of 128': [() => launchScalars({ 0: 128 }), /argument 2 \(char.*128 does not fit in i8.*-128 to 127/],
    'a negative uint': [() => launchScalars({ 5: -1 }), /-1 does not fit in u32/],
    'a fraction for an int': [() => launchScalars({ 4: 2.5 }), /2.5 is not a whole number/],
    'a number past 2^53': [() => launchScalars({ 6: 2 ** 60 }), /Give it as a bigint/],
    'a bigint past 64 bits': [() => launchScalars({ 7: 2n ** 64n }), /does not fit in u64/],
    'a float that overflows': [() => launchScalars({ 8: 1e39 }), /too large for f32/],
    'a float for an int': [() => launchScalars({ 4: { f32: 1 } }), /not of type f32.*\{ i32: VALUE \}/],
    'a double for a float': [() => launchScalars({ 8: { f64: 1 } }), /it has 4 bytes, and f64 has 8/],
    'a buffer for a scalar': [() => launchScalars({ 4: out }), /it is not a pointer/],
    text: [() => launchScalars({ 4: '7' }), /'7' is not an argument/],
    'an unknown type': [() => launchScalars({ 8: { float: 1 } }), /is not an argument.*\{ f32: 2.5 \}/],
    'LDS for a scalar': [() => launchScalars({ 4: { lds: 4 } }), /does not point to LDS/],
    'one argument too many': [() => launchScalars({ 10: 1 }), /scalars takes 11 arguments, not 12: scalars\(ulong\*/],
    'a short vector': [() => launchAggregates({ 0: Uint32Array.of(1) }), /it has 16 bytes, not 4/],
    'hex with a prefix': [() => launchAggregates({ 1: { hex: '0x00000000000001' } }), /memory order/],
    'a bare number for a typedef': [() => launchAggregates({ 2: 1 }), /no scalar type.*\{ f32: VALUE \}/],
    'a number for a pointer': [() => launchAggregates({ 3: 0 }), /Give a buffer or null/],
    'host data for a pointer': [() => launchAggregates({ 3: Uint32Array.of(1, 2) }), /uploaded first/],
    'a buffer for LDS': [
      () => host.launch(kernels.lds_layout, { ...oneItem, args: [out, out, { lds: 4 }] }),
      /give its size, as in \{ lds: 1024 \}/,
    ],
  };
  for (const [what, [launch, message]] of Object.entries(refusals)) {
    it(`refuses ${what}`, () => expect(launch).to.throw(InputError, message));
  }
});

describe('bad calls', () => {
  let simulation, host, kernels;
  before(async () => ({ simulation, host, kernels } = await start({ mode: 'functional', set: { memory: '1MiB' } })));
  const launchEmpty = (options) => () => host.launch(kernels.empty, { ...oneItem, ...options });

  it('refuses grids that are not 1 to 3 whole sizes', () => {
    for (const grid of [0, -1, 1.5, NaN, 2 ** 32, [], [1, 1, 1, 1], [4, 0], '64', null]) {
      expect(launchEmpty({ grid }), String(grid)).to.throw(InputError, /^empty: grid is .*1 to 3 whole numbers/);
    }
    expect(launchEmpty({ grid: [2 ** 20, 2 ** 20] })).to.throw(InputError, 'Split it into several launches');
    expect(launchEmpty({ grid: [64], workgroup: [8, 8] })).to.throw(InputError, 'more dimensions than the grid');
  });

  it('refuses work-groups that the kernel or the GPU does not allow', async () => {
    expect(launchEmpty({ workgroup: 512 })).to.throw(InputError, /allows 256.*amdgpu_flat_work_group_size\(1, 512\)/);
    expect(launchEmpty({ workgroup: 2048 })).to.throw(InputError, 'No GPU takes more than 1024');
    const { fixed_shape } = await kernelsOf(host, 'arguments');
    expect(() => host.launch(fixed_shape, { grid: 64, workgroup: 64 })).to.throw(InputError, '[ 8, 8, 1 ]');
  });

  for (const mode of modes) {
    it(`refuses a work-group that can never be resident, in ${mode} mode`, async () => {
      const { host, kernels } = await start({ mode });
      const launch = () => host.launch(kernels.empty, { ...oneItem, dynamicLdsBytes: 65537 });
      expect(launch).to.throw(SimulationError, /Cannot launch empty: .* 66048 bytes of LDS.* has 65536/);
    });
  }

  it('suggests the name that was meant', async () => {
    const module = await host.loadModule(readFileSync(kernelFile('queues')));
    expect(() => module.kernel('saxyp')).to.throw(InputError, 'no kernel named "saxyp". Did you mean "saxpy"?');
    expect(() => module.symbol('countr', 'u32')).to.throw(InputError, 'Did you mean "counter"?');
    expect(launchEmpty({ workGroup: 1 })).to.throw(InputError, 'Did you mean "workgroup"?');
    expect(() => host.allocate('f33', 1)).to.throw(InputError, 'Did you mean "f32"?');
    expect((await rejection(createSimulation({ mode: 'timming' }))).message).to.contain('Did you mean "timing"?');
  });

  it('names the config that fits a code object for another target', async () => {
    const error = await rejection(host.loadModule(kernelFile('queues', 'gfx906')));
    expect(error).to.be.instanceOf(InputError);
    expect(error.message).to.match(/queues.gfx906.hsaco: it has code for gfx906.*Use the config mi50/);
    expect(await configFor(kernelFile('queues', 'gfx942'))).to.equal('mi300a');
  });

  it("keeps within the GPU's modelled memory, and takes back what is freed", async () => {
    const first = host.allocate('u8', 2 ** 20 - 4096, { name: 'first' });
    expect(host.freeMemoryBytes()).to.equal(4096);
    expect(() => host.allocate('f32', 1025, { name: 'second' })).to.throw(InputError, /"second" needs 4100.* 4096 of/);
    await first.free();
    expect(host.freeMemoryBytes()).to.equal(2 ** 20);
    expect(() => host.launch(kernels.iota, { ...oneItem, args: [first, 0] })).to.throw('"first" has been freed');
    expect((await rejection(first.read())).message).to.contain('"first" has been freed');
  });

  it('refuses data that does not fit a buffer', async () => {
    const buffer = host.allocate('f32', 3, { name: 'x' });
    expect((await rejection(buffer.write(new Float32Array(4)))).message).to.contain('4 elements to "x", which has 3');
    expect((await rejection(buffer.write(new Float64Array(1)))).message).to.contain('write a Float32Array');
    expect(() => host.nullStream().copy(buffer, new Uint8Array(13))).to.throw(InputError, '13 bytes into 12');
    expect(() => host.nullStream().fill(buffer.as('u8'), 256)).to.throw(InputError, 'does not fit in u8');
    expect(() => buffer.subarray(1, 4)).to.throw(InputError, 'from 1 to 3');
    expect(() => buffer.as('f64')).to.throw(InputError, 'not a whole number of f64 elements');
    expect(() => host.upload([1, 2])).to.throw(InputError, 'typed array');
    expect(() => host.allocate('u8', 1, { gpu: 1 })).to.throw(InputError, 'There is no GPU 1');
  });

  it("refuses another process's buffers and kernels", async () => {
    const other = simulation.createProcess('other');
    const foreign = other.allocate('u32', 1, { name: 'foreign' });
    expect(() => host.launch(kernels.iota, { ...oneItem, args: [foreign, 0] })).to.throw('belongs to process "other"');
    expect(() => other.launch(kernels.empty, oneItem)).to.throw(InputError, 'loads its own modules');
    await other.exit();
  });

  it('still works after all those refusals', async () => {
    const out = host.allocate('u32', 1);
    host.launch(kernels.iota, { ...oneItem, args: [out, 9] });
    expect([...(await out.read())]).to.deep.equal([9]);
    expect(simulation.report().kernels).to.have.length(1);
  });
});
