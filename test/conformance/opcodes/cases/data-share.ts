// DS instructions that reach LDS (Vega manual, sections 10.3.3 and 12.13).

import { Random } from '../../../../src/engine/random.ts';
import type { Target } from '../../../../src/isa/target.ts';
import { ALL_LANES, DEFAULT_MODE, lanes, type Case, type CaseTable } from '../harness/case.ts';
import { noise, readBytes, registers, runsOf, SOME_LANES, SPACE_BYTES, writeBytes } from '../memory/access.ts';
import type { Access, Route } from '../memory/access.ts';
import { integerAtomic, type IntegerOperation } from '../memory/atomics.ts';
import { floatAdd, floatCompareStore, floatExtreme, packedAdd } from '../memory/float-atomics.ts';
import { bf16, f16, f32, f64 } from '../memory/small-float.ts';
import { load, onCardOf, store } from '../memory/transfers.ts';

const transfers: Record<string, Access> = {
  ...Object.fromEntries(
    [32, 64, 96, 128].flatMap((bits) => [
      [`read_b${bits}`, load(bits / 8)],
      [`write_b${bits}`, store(bits / 8)],
    ]),
  ),
  read_u8: load(1),
  read_i8: load(1, true),
  read_u16: load(2),
  read_i16: load(2, true),
  read_u8_d16: load(1, false, 'low'),
  read_u8_d16_hi: load(1, false, 'high'),
  read_i8_d16: load(1, true, 'low'),
  read_i8_d16_hi: load(1, true, 'high'),
  read_u16_d16: load(2, false, 'low'),
  read_u16_d16_hi: load(2, false, 'high'),
  write_b8: store(1),
  write_b16: store(2),
  write_b8_d16_hi: store(1, 'high'),
  write_b16_d16_hi: store(2, 'high'),
};

const conditionalExchange: Access = {
  ...integerAtomic('swap', 64),
  apply({ memory, data }) {
    const half = (shift: bigint) =>
      ((data >> (shift + 31n)) & 1n ? (data >> shift) & 0x7fff_ffffn : (memory >> shift) & 0xffff_ffffn) << shift;
    return { memory: half(0n) | half(32n), result: memory };
  },
};

const integerNames: Record<string, IntegerOperation> = {
  add_u: 'add',
  sub_u: 'sub',
  rsub_u: 'rsub',
  inc_u: 'inc',
  dec_u: 'dec',
  min_i: 'smin',
  max_i: 'smax',
  min_u: 'umin',
  max_u: 'umax',
  and_b: 'and',
  or_b: 'or',
  xor_b: 'xor',
  mskor_b: 'mskor',
  cmpst_b: 'cmpst',
};

/** Each has a form that returns the old value, and one that does not. */
const atomics: [string, Access][] = [
  ...[f32, f64].flatMap((format): [string, Access][] => [
    ...Object.entries(integerNames).map(([name, operation]): [string, Access] => [
      name + format.bits,
      integerAtomic(operation, format.bits),
    ]),
    [`add_f${format.bits}`, floatAdd(format)],
    [`min_f${format.bits}`, floatExtreme(format, 'min')],
    [`max_f${format.bits}`, floatExtreme(format, 'max')],
    [`cmpst_f${format.bits}`, floatCompareStore(format)],
  ]),
  ['pk_add_f16', packedAdd(f16)],
  ['pk_add_bf16', packedAdd(bf16)],
];

const infixed = (name: string, infix: string) => name.replace(/_[a-z]+\d+$/, `_${infix}$&`);

const oneAddress: [string, Access][] = [
  ...Object.entries(transfers),
  ...atomics.flatMap(([name, access]): [string, Access][] => [
    [name, { ...access, resultDwords: 0 }],
    [infixed(name, 'rtn'), access],
  ]),
  ['wrxchg_rtn_b32', integerAtomic('swap', 32)],
  ['wrxchg_rtn_b64', integerAtomic('swap', 64)],
  ['wrap_rtn_b32', integerAtomic('wrap', 32)],
  ['condxchg32_rtn_b64', conditionalExchange],
];

/** The register is negative in the first lanes, and its sum with the offset wraps. Only GCN3 heeds M0. */
const inside = (target: Target): Route => ({
  space: 'lds',
  allowsUnaligned: target.generation === 9,
  given: (positions) => ({ v0: positions.map((position) => position - 272), m0: target.generation === 8 ? -1 : 0 }),
});

/** Some lanes lie past the allocation, and on GCN3 some more past the limit in M0. */
function overrunning(target: Target, { bytes }: Access): Route {
  const size = 2 ** Math.ceil(Math.log2(bytes));
  const start = SPACE_BYTES - 48 * size;
  const m0 = start + 32 * size;
  const limit = target.generation === 8 ? m0 : SPACE_BYTES;
  return {
    space: 'lds',
    given: (positions) => ({ v0: positions.map((position) => start + position), m0 }),
    locate: (position, byte) => (start + position < limit ? start + position + byte : undefined),
  };
}

interface Shape {
  readonly mnemonic: string;
  /** How many operands hold the data. */
  readonly dataOperands: number;
  readonly address?: string;
  readonly modifiers: string;
}

function caseOf(name: string, shape: Shape, access: Access, route: Route, file = 'v'): Case {
  const { mnemonic, dataOperands, address = 'v0', modifiers } = shape;
  const { dataDwords, resultDwords } = access;
  const first = file === 'a' ? 0 : 4;
  const data = dataDwords > 0 ? registers(file, first, dataDwords) : undefined;
  const result = resultDwords > 0 ? registers(file, first + 4, resultDwords) : undefined;
  const each = dataDwords / dataOperands;
  const parts = dataOperands === 2 ? [registers(file, first, each), registers(file, first + each, each)] : [data];
  const code = `${mnemonic} ${[result, address, ...parts].filter(Boolean).join(', ')} ${modifiers}`;
  return { mnemonic, name, code, runs: runsOf(access, route, { data, result }) };
}

function oneAddressCases(target: Target, name: string, access: Access): Case[] {
  const shape = { mnemonic: `ds_${name}`, dataOperands: /^(mskor|cmpst|wrap)/.test(name) ? 2 : 1 };
  const [withOffset, bare] = ['offset:272', ''].map((modifiers) => ({ ...shape, modifiers }));
  return [
    caseOf('in range', withOffset, access, inside(target)),
    caseOf('partly out of range', bare, access, overrunning(target, access)),
    ...(target.accumulationRegisters ? [caseOf('in AGPRs', withOffset, access, inside(target), 'a')] : []),
  ];
}

/** The two elements count as the halves of one access. The second offset is the smaller. */
function twoAddressCases(bytes: number, stride: 1 | 64): Case[] {
  const [suffix, type] = [stride === 64 ? '2st64' : '2', `b${8 * bytes}`];
  const offsets = stride === 64 ? [bytes === 8 ? 5 : 9, 1] : [255, 2];
  const route: Route = {
    space: 'lds',
    given: (positions) => ({ v0: positions }),
    reachable: (position) => (position / 2) % (128 * bytes),
    locate: (position, byte) => position + offsets[Math.floor(byte / bytes)] * stride * bytes + (byte % bytes),
  };
  const exchange: Access = {
    ...store(2 * bytes),
    resultDwords: bytes / 2,
    apply: ({ memory, data }) => ({ memory: data, result: memory }),
  };
  const modifiers = `offset0:${offsets[0]} offset1:${offsets[1]}`;
  return [
    caseOf('', { mnemonic: `ds_read${suffix}_${type}`, dataOperands: 1, modifiers }, load(2 * bytes), route),
    caseOf('', { mnemonic: `ds_write${suffix}_${type}`, dataOperands: 2, modifiers }, store(2 * bytes), route),
    caseOf('', { mnemonic: `ds_wrxchg${suffix}_rtn_${type}`, dataOperands: 2, modifiers }, exchange, route),
  ];
}

/** Both operands are in LDS, a signed number of dwords apart: by the offset, or by the top bits of the address. */
function secondSourceCases(name: string, access: Access): Case[] {
  const mnemonic = `ds_${infixed(name, 'src2')}`;
  const { bytes } = access;
  const variant = (offset: number, distanceOf: (lane: number) => number): Case => ({
    mnemonic,
    code: `${mnemonic} v0 offset:${offset}`,
    runs: () =>
      [ALL_LANES, SOME_LANES].map((exec) => {
        const random = new Random(offset, name);
        const [lds, addressOf] = [noise(), (lane: number) => 2048 + bytes * lane];
        const samples = lanes((lane) => {
          const { memory, data } = access.sample!(random);
          writeBytes(lds, addressOf(lane), bytes, memory);
          writeBytes(lds, addressOf(lane) + 4 * distanceOf(lane), bytes, data);
          return { memory, data, register: 0n, space: 'lds' as const, mode: DEFAULT_MODE };
        });
        const expectedLds = lds.slice();
        lanes((lane) => writeBytes(expectedLds, addressOf(lane), bytes, access.apply(samples[lane]!).memory!), exec);
        const v0 = lanes((lane) => addressOf(lane) | (offset & 0x8000 ? distanceOf(lane) << 17 : 0));
        return { given: { exec, v0 }, lds, expectedLds };
      }),
  });
  return [variant(256, () => 256), variant(0x7f00, () => -256), variant(0x8000, (lane) => (lane & 1 ? -256 : 256))];
}

const withSecondSource: [string, Access][] = [
  ...atomics.filter(([name]) => !/^(mskor|cmpst|pk_|add_f64)/.test(name)),
  ['write_b32', integerAtomic('swap', 32)],
  ['write_b64', integerAtomic('swap', 64)],
];

/** Only the low half of M0 counts. */
const byLane: Route = { space: 'lds', given: () => ({ m0: 0x70100 }), reachable: (_, lane) => 0x100 + 520 + 4 * lane };
const byLaneShape = (mnemonic: string) => ({ mnemonic, dataOperands: 1, address: '', modifiers: 'offset:520' });

const counter = (mnemonic: string, sign: bigint): Case => ({
  mnemonic,
  code: `${mnemonic} v4 offset:60`,
  runs: () =>
    [ALL_LANES, SOME_LANES, 1n << 63n, 0n].map((exec) => {
      const [old, expectedLds] = [readBytes(noise(), 260, 4), noise()];
      writeBytes(expectedLds, 260, 4, old + sign * BigInt(lanes(() => true, exec).filter(Boolean).length));
      // The manuals differ on the part of M0. LLVM puts the counter's address there.
      return { given: { exec, m0: 200 }, expected: { v4: lanes(() => old, exec) }, lds: noise(), expectedLds };
    }),
});

const equalOffsets = (mnemonic: string, result: string): Case => ({
  mnemonic,
  name: 'with equal offsets writes only its first operand',
  code: `${mnemonic} ${result} v0, v4, v5 offset0:3 offset1:3`,
  runs() {
    const [v4, expectedLds] = [lanes((lane) => BigInt(1000 + lane)), noise()];
    const old = lanes((lane) => readBytes(expectedLds, 4 * lane + 12, 4));
    v4.forEach((value, lane) => writeBytes(expectedLds, 4 * lane + 12, 4, value!));
    const expected = result ? { v8: old, v9: old } : {};
    return [{ given: { v0: lanes((lane) => 4 * lane), v4 }, expected, lds: noise(), expectedLds }];
  },
});

const ontoItsAddress: Case = {
  mnemonic: 'ds_read2_b32',
  name: 'onto its own address',
  code: 'ds_read2_b32 v[0:1], v0 offset1:1',
  runs: () => [
    {
      given: { v0: lanes((lane) => 12 * lane) },
      expected: { 'v[0:1]': lanes((lane) => readBytes(noise(), 12 * lane, 8)) },
      lds: noise(),
    },
  ],
};

export default ((target) => [
  ...oneAddress.flatMap(([name, access]) => oneAddressCases(target, name, onCardOf(target, access))),
  ...[4, 8].flatMap((bytes) => [...twoAddressCases(bytes, 1), ...twoAddressCases(bytes, 64)]),
  ...withSecondSource.flatMap(([name, access]) => secondSourceCases(name, access)),
  caseOf('', byLaneShape('ds_read_addtid_b32'), load(4), byLane),
  caseOf('', byLaneShape('ds_write_addtid_b32'), store(4), byLane),
  counter('ds_append', 1n),
  counter('ds_consume', -1n),
  equalOffsets('ds_write2_b32', ''),
  equalOffsets('ds_wrxchg2_rtn_b32', 'v[8:9],'),
  ontoItsAddress,
  { mnemonic: 'ds_nop', code: 'ds_nop', runs: () => [{ lds: noise() }] },
]) satisfies CaseTable;
