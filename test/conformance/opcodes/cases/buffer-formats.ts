// MUBUF's format opcodes take the format and the selects from the descriptor, and MTBUF's from the instruction.

import { Random } from '../../../../src/engine/random.ts';
import type { Target } from '../../../../src/isa/target.ts';
import { ALL_LANES, type Case, type CaseTable } from '../harness/case.ts';
import { runOf, SOME_LANES, type Access, type Route } from '../memory/access.ts';
import { descriptor, type Descriptor } from '../memory/descriptor.ts';
import { formats, formattedLoad, formattedStore, isExactIn, type Format, type Layout } from '../memory/formats.ts';
import { formsOf, type Form } from '../memory/forms.ts';
import { onCardOf } from '../memory/transfers.ts';

const STRIDE = 32;
const RECORDS = 60;

/** GCN3 gives each 16-bit component a register of its own. */
function layoutsOf(target: Target): [suffix: string, Layout][] {
  const halfStep = target.generation === 8 ? 32 : 16;
  return [
    ...['x', 'xy', 'xyz', 'xyzw'].flatMap((name): [string, Layout][] => [
      [name, { components: name.length, bits: 32, shift: (component) => 32 * component }],
      [`d16_${name}`, { components: name.length, bits: 16, shift: (component) => halfStep * component }],
    ]),
    ['d16_hi_x', { components: 1, bits: 16, shift: () => 16 }],
  ];
}

/** The last four indices are out of range. */
function indexed(target: Target, fields: Descriptor): Route {
  const records = target.generation === 8 ? RECORDS * STRIDE : RECORDS;
  return {
    space: 'memory',
    given: (positions) => ({
      v0: positions.map((position) => Math.floor(position / STRIDE)),
      's[4:7]': descriptor({ ...fields, stride: STRIDE, records }),
    }),
    locate: (position, byte) => (position < RECORDS * STRIDE ? position + 16 + byte : undefined),
  };
}

const OPERANDS = 'v0, s[4:7], 0';
const MODIFIERS = 'idxen offset:16';

const identity = ({ widths }: Format) => 'xyzw'.slice(0, widths.length).padEnd(4, '0');
const shuffled = ({ widths }: Format) => ['1x0x', 'y1x0', 'zxy1', 'wz1x'][widths.length - 1];

function run(target: Target, access: Access, form: Form, fields: Descriptor, exec: bigint) {
  const pattern = { exec, position: (lane: number) => STRIDE * (63 - lane) };
  return runOf(onCardOf(target, access), indexed(target, fields), form, pattern, new Random(access.bytes, 'formats'));
}

function casesOf(target: Target, direction: 'load' | 'store', suffix: string, layout: Layout): Case[] {
  const fitting = formats.filter(
    (format) => isExactIn(layout, format) && (direction === 'load' || format.widths.length <= layout.components),
  );
  const accessOf = (format: Format, select = identity(format)) =>
    direction === 'load' ? formattedLoad(layout, format, select) : formattedStore(layout, format);
  const forms = formsOf(target, accessOf(fitting[0]), { inAgprs: true });
  const name = `${direction}_format_${suffix}`;
  const untyped = forms.map((form, index): Case => ({
    mnemonic: `buffer_${name}`,
    name: index === 0 ? 'in every format' : `in one format${form.note}`,
    code: `buffer_${name} ${form.data ?? form.result}, ${OPERANDS} ${MODIFIERS}`,
    runs: () =>
      fitting.slice(index === 0 ? 0 : -1).flatMap((format) => {
        const [plain, select] = [identity(format), direction === 'load' ? shuffled(format) : identity(format)];
        return [
          run(target, accessOf(format), form, { ...format, select: plain }, ALL_LANES),
          run(target, accessOf(format, select), form, { ...format, select }, SOME_LANES),
        ];
      }),
  }));
  if (suffix === 'd16_hi_x') return untyped;
  // Each format goes to the opcode with as many components, and a few go to all.
  const typedFormats = fitting.filter(({ widths }, index) => widths.length === layout.components || index % 9 === 0);
  const typed = typedFormats.map((format, index): Case => {
    const form = forms[index % forms.length];
    return {
      mnemonic: `tbuffer_${name}`,
      name: format.text + form.note,
      code: `tbuffer_${name} ${form.data ?? form.result}, ${OPERANDS} format:${format.text} ${MODIFIERS}`,
      runs: () => [ALL_LANES, SOME_LANES].map((exec) => run(target, accessOf(format), form, { select: '1w0x' }, exec)),
    };
  });
  return [...untyped, ...typed];
}

export default ((target) =>
  layoutsOf(target).flatMap(([suffix, layout]) => [
    ...casesOf(target, 'load', suffix, layout),
    ...casesOf(target, 'store', suffix, layout),
  ])) satisfies CaseTable;
