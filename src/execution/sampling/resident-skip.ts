import type { WorkGroupSite } from '../../protocol/kernel/launch.ts';
import { TURN_INSTRUCTIONS } from '../functional/group-loop.ts';
import type { GroupProgress } from './group-progress.ts';
import type { InstructionMix } from './instruction-mix.ts';
import { MixCounter } from './mix-counter.ts';
import type { IssueShares } from './issue-shares.ts';
import type { SampledLaunch } from './sampled-launch.ts';
import type { Skip } from './skip.ts';

/** How far a scout is watched, for each wave. */
const SCOUT_INSTRUCTIONS = 256;
/** Steps of this size spread any number of scouts evenly. */
const GOLDEN_FRACTION = (Math.sqrt(5) - 1) / 2;

/** One compute unit in a skip. When a work-group ends, the younger ones move up, and inherit the higher rates. */
interface Unit {
  readonly site: WorkGroupSite;
  readonly die: number;
  /** Oldest first. */
  readonly groups: GroupProgress[];
  /** By age. */
  readonly rates: readonly number[];
  /** By age: the instructions that are due. A turn can overdraw them. */
  readonly credits: number[];
}

/**
 * Moves each resident work-group on at the rate that was measured for its place, and replaces those that end. The GPU
 * thus fills and drains as it would have.
 */
export class ResidentSkip implements Skip {
  readonly isSeamless: boolean = false;
  readonly isStuck: boolean = false;
  private readonly units: Unit[] = [];
  private readonly scouted: MixCounter;
  private scoutPlace: number = 0;

  constructor(
    private readonly launch: SampledLaunch,
    shares: IssueShares,
  ) {
    this.scouted = new MixCounter(launch.footprint);
    for (const [computeUnit, { groups }] of [...launch.units].sort(([a], [b]) => a - b)) {
      if (groups.length === 0) continue;
      this.units.push({
        site: { computeUnit },
        die: Math.max(
          launch.supply.unitsByDie.findIndex((units) => units.includes(computeUnit)),
          0,
        ),
        groups: groups.map(({ progress }) => progress!),
        rates: shares.ratesOf(groups.length),
        credits: groups.map(() => 0),
      });
    }
  }

  *residents(): Iterable<GroupProgress> {
    for (const { groups } of this.units) yield* groups;
  }

  instructionsLeft(): number {
    return this.launch.supply.instructionsLeft(this.residents());
  }

  scout(count: number, lead: number, cycle: number): InstructionMix {
    const { totalRate } = this;
    const watched = SCOUT_INSTRUCTIONS * this.launch.needs.waves;
    for (let scout = 0; scout < count; scout++) {
      this.scoutPlace = (this.scoutPlace + GOLDEN_FRACTION) % 1;
      const place = this.placeAt(this.scoutPlace * totalRate);
      if (!place) continue;
      const [unit, age] = place;
      // One that is still ahead would get further and further from the others.
      if (unit.credits[age] < -watched) continue;
      const due = Math.max((lead * unit.rates[age]) / totalRate, watched);
      unit.credits[age] -= this.spend(unit, age, watched, cycle, this.scouted);
      unit.credits[age] -= this.spend(unit, age, due - watched, cycle, undefined);
    }
    return this.scouted.take();
  }

  runRound(instructions: number, cycle: number): void {
    const scale = instructions / this.totalRate;
    for (const unit of this.units) {
      // From the youngest, so that one which moves up has had its turn.
      for (let age = unit.groups.length - 1; age >= 0; age--) {
        unit.credits[age] += unit.rates[age] * scale;
        unit.credits[age] -= this.spend(unit, age, unit.credits[age], cycle, undefined);
      }
    }
  }

  finish(): void {
    const { launch } = this;
    const resident = new Set(launch.residents());
    for (const { groups } of launch.units.values()) {
      for (const group of groups) group.catchUp();
      groups.splice(0, Infinity, ...groups.filter(({ progress }) => !progress!.ended));
    }
    launch.supply.unitsByDie.forEach((_, die) => {
      const groups = this.units.flatMap((unit) => (unit.die === die ? unit.groups : []));
      const newcomers = groups.filter((group) => !resident.has(group)).sort((a, b) => a.index - b.index);
      launch.supply.giveBack(die, newcomers);
    });
  }

  private get totalRate(): number {
    let total = 0;
    for (const { groups, rates } of this.units) for (let age = 0; age < groups.length; age++) total += rates[age];
    return total;
  }

  private placeAt(rateBefore: number): [Unit, age: number] | undefined {
    let left = rateBefore;
    for (const unit of this.units) {
      for (let age = 0; age < unit.groups.length; age++) if ((left -= unit.rates[age]) < 0) return [unit, age];
    }
    return undefined;
  }

  /** Runs about `instructions` in one place of a unit, and returns how many did. */
  private spend(unit: Unit, age: number, instructions: number, cycle: number, counter: MixCounter | undefined): number {
    const { launch } = this;
    const { groups, site } = unit;
    let spent = 0;
    while (spent < instructions && age < groups.length && !launch.real.aborted) {
      const group = groups[age];
      const budget = Math.min(Math.ceil((instructions - spent) / launch.needs.waves), TURN_INSTRUCTIONS);
      spent += Math.max(counter ? group.watch(budget, site, cycle, counter) : group.run(budget, site, cycle), 1);
      if (!group.ended) continue;
      launch.supply.lengths.record(group.instructions);
      groups.copyWithin(age, age + 1);
      const next = launch.isInGridOrder ? launch.supply.takeNext(unit.die) : undefined;
      if (next) groups[groups.length - 1] = next;
      else groups.pop();
    }
    return spent;
  }
}
