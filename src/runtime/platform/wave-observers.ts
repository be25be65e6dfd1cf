import type { Checker } from '../../observe/check/checker.ts';
import type { InstructionTrace } from '../../observe/instruction-trace.ts';
import type { SimulationOptions } from '../api.ts';

/** What watches waves instruction by instruction. Each is loaded only if it is asked for. */
export interface WaveObservers {
  readonly checker: Checker | undefined;
  readonly waveTrace: InstructionTrace | undefined;
}

export async function openWaveObservers({
  check,
  instructionTrace,
  onOutputError,
}: SimulationOptions): Promise<WaveObservers> {
  return {
    checker: check ? new (await import('../../observe/check/checker.ts')).Checker() : undefined,
    waveTrace:
      instructionTrace &&
      new (await import('../../observe/instruction-trace.ts')).InstructionTrace(instructionTrace, onOutputError),
  };
}
