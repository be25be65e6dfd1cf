import { InputError } from '../base/errors.ts';
import { checkWritable } from '../base/output-file.ts';
import { hex } from '../execution/memory/address-space.ts';
import type { InstructionObserver, ObservedWave, WaveWatcher } from '../execution/waves/observer.ts';
import { disassemble } from '../isa/disassemble.ts';
import { ScalarRegister } from '../isa/instruction.ts';
import type { ProgramInstruction } from '../protocol/kernel/program-instruction.ts';
import { CHUNK_BYTES, TraceOutput, type OutputErrorHandler } from './trace/trace-output.ts';

/** One wave, by three indices that count from 0 and default to it. */
export interface InstructionTraceOptions {
  readonly file: string;
  /** In the order in which launches become ready, in all processes. */
  readonly launch?: number;
  /** Within the launch, with x fastest. */
  readonly workGroup?: number;
  readonly wave?: number;
}

const FORMAT_VERSION = 1;
const { flatScratch, vcc, m0, exec } = ScalarRegister;
// prettier-ignore
const scalarNames: Readonly<Record<number, string | undefined>> = {
  [flatScratch]: 'flat_scratch_lo', [flatScratch + 1]: 'flat_scratch_hi', [vcc]: 'vcc_lo', [vcc + 1]: 'vcc_hi',
  [m0]: 'm0', [exec]: 'exec_lo', [exec + 1]: 'exec_hi', [exec + 2]: 'scc',
};

const dwordText = (dword: number): string => (dword >>> 0).toString(16).padStart(8, '0');

function vectorLine(wave: ObservedWave, index: number): string {
  const lanes = wave.vector(index);
  const { accumulationOffset } = wave.workGroup.launch.kernel.descriptor;
  const name = accumulationOffset > 0 && index >= accumulationOffset ? `a${index - accumulationOffset}` : `v${index}`;
  const values = lanes.every((value) => value === lanes[0]) ? [lanes[0]] : [...lanes];
  return `  ${name} = ${values.map(dwordText).join(' ')}\n`;
}

/** Writes the instructions of one wave as text, each with the registers that it changed. */
export class InstructionTrace implements InstructionObserver {
  private readonly output: TraceOutput;
  private readonly wanted: Required<InstructionTraceOptions>;
  private pending: string = `# gcnsim instruction trace, version ${FORMAT_VERSION}\n`;
  private found: boolean = false;

  constructor({ file, launch = 0, workGroup = 0, wave = 0 }: InstructionTraceOptions, onError?: OutputErrorHandler) {
    checkWritable(file, 'the instruction trace');
    if (![launch, workGroup, wave].every((index) => Number.isInteger(index) && index >= 0)) {
      throw new InputError(`${file}: the launch, work-group and wave to trace must be whole numbers, from 0.`);
    }
    this.wanted = { file, launch, workGroup, wave };
    this.output = new TraceOutput(file, 'the instruction trace', onError);
  }

  watch(wave: ObservedWave): WaveWatcher | undefined {
    const { wanted } = this;
    const { launch, index, position } = wave.workGroup;
    if (launch.id !== wanted.launch || index !== wanted.workGroup || wave.indexInGroup !== wanted.wave)
      return undefined;
    this.found = true;
    const known = new Int32Array(wave.scalars.length);
    const changes = (vgprs: readonly number[]): string => {
      const scalars = [...wave.scalars].map((value, at) =>
        value === known[at] ? '' : `  ${scalarNames[at] ?? `s${at}`} = ${dwordText(value)}\n`,
      );
      known.set(wave.scalars);
      return scalars.join('') + vgprs.map((each) => vectorLine(wave, each)).join('');
    };
    const ids = launch.target.packedWorkItemIds ? 1 : launch.kernel.descriptor.workItemIdDimensions;
    this.write(`${launch.kernel.name}, work-group (${position.join()}), wave ${wanted.wave}\n`);
    this.write(changes([0, 1, 2].slice(0, ids)));
    return ({ offset, decoded, vgprsWritten }: ProgramInstruction) =>
      this.write(`${hex(offset)} ${disassemble(launch.target, decoded)}\n${changes(vgprsWritten)}`);
  }

  discard(): void {
    this.output.discard();
  }

  close(): void {
    const { launch, workGroup, wave } = this.wanted;
    if (!this.found) this.write(`# Launch ${launch} never started wave ${wave} of work-group ${workGroup}.\n`);
    this.output.append(this.pending);
    this.output.close();
  }

  private write(text: string): void {
    this.pending += text;
    if (this.pending.length < CHUNK_BYTES) return;
    this.output.append(this.pending);
    this.pending = '';
  }
}
