import type { ObservedWave } from '../../execution/waves/observer.ts';
import { branchDistanceBytes } from '../../isa/disassemble.ts';
import type { ProgramInstruction } from '../../protocol/kernel/program-instruction.ts';

/**
 * What an access may mean in its source language. Compiled code does not mark every atomic load and store, so a `poll`
 * is any load that could be one, and any `write` may turn out to have been a release. A plain read before an
 * `exchange` or an `update`, such as a maximum, is a common way to save an atomic; one beside a `sum` sees part of it.
 */
export type Role = 'read' | 'poll' | 'write' | 'exchange' | 'sum' | 'update';

const LONGEST_SPIN_LOOP = 24;

export function roleOf(wave: ObservedWave, instruction: ProgramInstruction): Role {
  const { memory, glc, scc, decoded } = instruction;
  if (memory === 'atomic') {
    if (/swap|cmpst|xchg/.test(decoded.mnemonic)) return 'exchange';
    return /add|sub|inc|dec/.test(decoded.mnemonic) ? 'sum' : 'update';
  }
  if (memory === 'store') return glc || scc ? 'exchange' : 'write';
  return glc || scc || isInSpinLoop(wave, instruction) ? 'poll' : 'read';
}

export function returnsValue({ memory, glc, decoded }: ProgramInstruction): boolean {
  if (decoded.encoding === 'DS') return decoded.destination !== undefined;
  return memory === 'load' || (memory === 'atomic' && glc);
}

/** Whether a load is in a short loop that does nothing but wait: it has no other access, no barrier and no counter. */
function isInSpinLoop(wave: ObservedWave, load: ProgramInstruction): boolean {
  const isIdle = (instruction: ProgramInstruction): boolean =>
    instruction === load ||
    instruction.memory === 'invalidate' ||
    (!instruction.memory &&
      !/^s_(barrier|endpgm|setpc|swappc)|^[sv]_(add|sub|ma[cd]|mul|fma|lsh)/.test(instruction.decoded.mnemonic));
  const pathsFrom = ({ address, sizeBytes, decoded }: ProgramInstruction): number[] => {
    const distance = branchDistanceBytes(decoded);
    if (distance === undefined) return [address + sizeBytes];
    return decoded.mnemonic === 's_branch' ? [address + distance] : [address + distance, address + sizeBytes];
  };
  const reached = new Set(pathsFrom(load));
  for (const address of reached) {
    if (address === load.address) return true;
    const instruction = wave.instructionAt(address);
    if (reached.size < 2 * LONGEST_SPIN_LOOP && isIdle(instruction))
      for (const next of pathsFrom(instruction)) reached.add(next);
  }
  return false;
}
