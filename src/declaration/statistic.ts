import type { statisticClasses, StatisticKind } from '../engine/statistics.ts';

export interface StatisticDeclaration<Kind extends StatisticKind = StatisticKind> {
  readonly kind: Kind;
  readonly description: string;
}

export type StatisticDeclarations = Readonly<Record<string, StatisticDeclaration>>;
/** The counters that declared statistics become, as in `Statistics<typeof statistics>`. */
export type Statistics<Declared extends StatisticDeclarations> = {
  readonly [Name in keyof Declared]: InstanceType<(typeof statisticClasses)[Declared[Name]['kind']]>;
};

function declarer<Kind extends StatisticKind>(kind: Kind): (description: string) => StatisticDeclaration<Kind> {
  return (description) => ({ kind, description });
}

/** Declares statistics, as in `hits: statistic.counter('Lines that were found.')`. */
export const statistic = {
  counter: declarer('counter'),
  /** Counted with `addFor(origin.launch)`, and reported for each kernel even where kernels overlap. */
  kernelCounter: declarer('kernelCounter'),
  peak: declarer('peak'),
  ratio: declarer('ratio'),
  histogram: declarer('histogram'),
} as const;
