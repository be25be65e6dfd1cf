import { TURN_INSTRUCTIONS } from '../functional/group-loop.ts';
import { GridRunner } from './grid-runner.ts';
import type { GroupProgress } from './group-progress.ts';
import type { InstructionMix } from './instruction-mix.ts';
import { MixCounter } from './mix-counter.ts';
import type { SampledLaunch } from './sampled-launch.ts';
import type { Skip } from './skip.ts';

/** Runs whole work-groups that the dispatcher has yet to get to, and leaves the resident ones and their caches alone. */
export class GridSkip implements Skip {
  readonly isSeamless: boolean = true;
  private readonly scouted: MixCounter;
  private readonly grid: GridRunner;
  private hasMetLongGroup: boolean = false;

  constructor(private readonly launch: SampledLaunch) {
    this.scouted = new MixCounter(launch.footprint);
    this.grid = new GridRunner(launch.supply);
  }

  get isStuck(): boolean {
    return this.hasMetLongGroup || this.launch.supply.count === 0 || this.launch.real.aborted;
  }

  residents(): Iterable<GroupProgress> {
    return this.launch.residents();
  }

  instructionsLeft(): number {
    return this.launch.supply.instructionsLeft(this.residents());
  }

  scout(count: number, _lead: number, cycle: number): InstructionMix {
    const { supply } = this.launch;
    for (let scout = 0; scout < count && !this.isStuck; scout++) {
      const group = supply.takeNext(supply.nextDie)!;
      group.watch(TURN_INSTRUCTIONS, supply.siteFor(group.index), cycle, this.scouted);
      if (!group.ended) this.giveUpAt(group);
    }
    return this.scouted.take();
  }

  runRound(instructions: number, cycle: number): void {
    const { launch } = this;
    const end = launch.instructions + instructions;
    while (launch.instructions < end && !this.isStuck) {
      const unended = this.grid.runNext(end - launch.instructions, cycle);
      if (unended) this.giveUpAt(unended);
    }
  }

  finish(): void {}

  /** One that outlasts its turn may be waiting for one that is resident. */
  private giveUpAt(group: GroupProgress): void {
    const { supply } = this.launch;
    supply.giveBack(group.index % supply.unitsByDie.length, [group]);
    this.hasMetLongGroup = true;
  }
}
