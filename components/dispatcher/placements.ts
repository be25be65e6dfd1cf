import {
  definePolicy,
  type Die,
  DieLayout,
  type KernelLaunch,
  parameter,
  type WorkGroupChoices,
  type WorkGroupPlacement,
  WorkGroupPlacementPolicy,
} from 'gcnsim/component';

/**
 * Takes the compute unit with room whose last turn lies furthest back. A mere pointer to the next one would not do:
 * two kernels on different parts of the die would keep sending it back to the start of each other's part.
 */
function rotatingOn({ firstComputeUnit, computeUnits }: Die): WorkGroupPlacement {
  const line = Array.from({ length: computeUnits }, (_, place) => firstComputeUnit + place);
  return {
    choose: (choices) => {
      let position = 0;
      while (position < computeUnits - 1 && !choices.hasRoom(line[position])) position++;
      const unit = line[position];
      for (; position < computeUnits - 1; position++) line[position] = line[position + 1];
      return (line[position] = unit);
    },
  };
}

/** Where each launch goes on from. With one place for all, kernels on separate units would send each other back. */
class Rotation {
  private readonly places: WeakMap<KernelLaunch, number> = new WeakMap();

  /** A new launch starts where the latest work-group left off. */
  constructor(private latest: number) {}

  placeOf(launch: KernelLaunch): number {
    return this.places.get(launch) ?? this.latest;
  }

  take(launch: KernelLaunch, unit: number): number {
    this.places.set(launch, (this.latest = unit + 1));
    return unit;
  }
}

export const roundRobinPlacement = definePolicy(WorkGroupPlacementPolicy, {
  name: 'round-robin',
  description: 'Takes the next compute unit with room, in rotation.',
  create: ({ die }) => {
    if (die) return rotatingOn(die);
    const rotation = new Rotation(0);
    return {
      choose: (choices) => rotation.take(choices.launch, choices.nextWithRoom(rotation.placeOf(choices.launch))),
    };
  },
});

export const fillFirstPlacement = definePolicy(WorkGroupPlacementPolicy, {
  name: 'fill-first',
  description: 'Fills one compute unit before it starts on the next, so that neighbouring work-groups share an L1.',
  create: () => ({ choose: (choices) => choices.nextWithRoom(0) }),
});

export const leastLoadedPlacement = definePolicy(WorkGroupPlacementPolicy, {
  name: 'least-loaded',
  description: 'Takes the compute unit with room that has the fewest waves.',
  create: ({ computeUnits, die }) => ({
    choose: (choices) => {
      const end = die ? die.firstComputeUnit + die.computeUnits : computeUnits;
      let best = choices.nextWithRoom(0);
      for (let unit = best + 1; unit < end; unit++) {
        if (choices.hasRoom(unit) && choices.residentWaves(unit) < choices.residentWaves(best)) best = unit;
      }
      return best;
    },
  }),
});

/** For one dispatcher that serves several dies. The work-groups of a die that has no room go to the others in turn. */
function dealingTo({ dies }: DieLayout): WorkGroupPlacement {
  const rotations = dies.map(({ firstComputeUnit }) => new Rotation(firstComputeUnit));
  let standIn = 0;
  const takeFrom = ({ index, firstComputeUnit, computeUnits }: Die, choices: WorkGroupChoices): number | undefined => {
    const isOnDie = (unit: number): boolean => unit >= firstComputeUnit && unit < firstComputeUnit + computeUnits;
    let unit = choices.nextWithRoom(rotations[index].placeOf(choices.launch));
    if (!isOnDie(unit)) unit = choices.nextWithRoom(firstComputeUnit);
    return isOnDie(unit) ? rotations[index].take(choices.launch, unit) : undefined;
  };
  return {
    choose: (choices) => {
      let unit = takeFrom(dies[choices.workGroupIndex % dies.length], choices);
      for (let tried = 0; unit === undefined && tried < dies.length; tried++) {
        unit = takeFrom(dies[standIn++ % dies.length], choices);
      }
      return unit;
    },
  };
}

export const acrossDiesPlacement = definePolicy(WorkGroupPlacementPolicy, {
  name: 'across-dies',
  description:
    'Rotates within each die. A dispatcher that serves the whole GPU also deals work-groups to the dies in turn.',
  parameters: {
    dies: parameter.integer('Into how many dies such a dispatcher divides the compute units.', { min: 1 }),
  },
  create: ({ computeUnits, die }, { parameters }) => {
    if (die) return rotatingOn(die);
    const dies = Math.min(parameters.dies, computeUnits);
    const sizeOf = (index: number): number => Math.floor(computeUnits / dies) + Number(index < computeUnits % dies);
    return dealingTo(new DieLayout(Array.from({ length: dies }, (_, index) => sizeOf(index))));
  },
});
