import { disassemble } from '../../isa/disassemble.ts';
import type { ProgramInstruction } from '../../protocol/kernel/program-instruction.ts';
import type { Hazard, HazardKind, HazardSite } from './hazard.ts';
import type { WaveOrder } from './ordering.ts';

export interface Culprit {
  readonly wave: WaveOrder;
  readonly instruction: ProgramInstruction;
}

function siteOf({ wave, instruction }: Culprit): HazardSite {
  const { launch, position } = wave.group;
  const text = disassemble(launch.target, instruction.decoded);
  return { kernel: launch.name, offset: instruction.offset, instruction: text, workGroup: position, wave: wave.index };
}

/** Keeps one hazard for each kind and set of instructions. */
export class HazardLog {
  private readonly found: Map<string, { -readonly [Key in keyof Hazard]: Hazard[Key] }> = new Map();

  get hazards(): Hazard[] {
    return Array.from(this.found.values(), (hazard) => ({ ...hazard }));
  }

  add(kind: HazardKind, culprits: readonly Culprit[], describe: () => string): void {
    const ids = culprits.map(({ instruction }) => instruction.id).sort((a, b) => a - b);
    const key = `${kind} ${ids.join()}`;
    const known = this.found.get(key);
    if (known) known.count++;
    else this.found.set(key, { kind, message: describe(), sites: culprits.map(siteOf), count: 1 });
  }
}
