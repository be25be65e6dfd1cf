import type { Location } from '../../declaration/context.ts';
import type { StatisticDeclarations } from '../../declaration/statistic.ts';
import { StatisticsReading, type ReadColumn } from '../../engine/statistics-reading.ts';
import { addValues, StatisticsSnapshot } from '../../engine/statistics-snapshot.ts';
import { KernelCounter, statisticClasses, type Statistic } from '../../engine/statistics.ts';

/** One statistic of a component or of its policy. */
interface Column extends ReadColumn {
  /** As declared; with the policy's slot; and with the component as well. */
  readonly key: string;
  readonly instanceKey: string;
  readonly mergedKey: string;
  readonly statisticClass: new () => Statistic;
  readonly tallySlot: number;
}

/** One instance's statistics, by column. */
type Row = readonly Statistic[];

interface Table {
  readonly columns: readonly Column[];
  /** Where its columns start among those of all tables. */
  readonly firstColumn: number;
  readonly locations: readonly Location[];
  /** An instance has one from when it is created. */
  readonly rows: Map<Location, Row>;
  /** Made on demand by `inOrder`. */
  ordered: (readonly [Location, Row])[] | undefined;
  /** What the other instances have counted: nothing. */
  readonly blankRow: Row;
}

function newRow(columns: readonly Column[]): Row {
  return columns.map(({ statisticClass, tallySlot }) => {
    const statistic = new statisticClass();
    if (statistic instanceof KernelCounter) statistic.slot = tallySlot;
    return statistic;
  });
}

/** In the order of the config, since sums of fractions depend on it, and the order of creation varies. */
function inOrder(table: Table): readonly (readonly [Location, Row])[] {
  const { locations, rows } = table;
  return (table.ordered ??= locations.filter((each) => rows.has(each)).map((each) => [each, rows.get(each)!]));
}

function valuesOf(row: Row, columns: readonly Column[]): Record<string, number> {
  const values: Record<string, number> = {};
  columns.forEach(({ instanceKey }, index) => addValues(values, instanceKey, row[index]));
  // V8 keeps an object that has grown key by key as a hash table, which is slow to copy.
  return Object.fromEntries(Object.entries(values));
}

/** Every statistic of a system, filed for merging over everything, over one GPU, or not at all. */
export class StatisticsBook {
  /** The key of each slot in a launch's tally. */
  readonly kernelCounterKeys: string[] = [];
  /** The statistics of each instance and of its policies, in the order of their creation. */
  readonly opened: { readonly location: Location; readonly slot: string | undefined; readonly row: Row }[] = [];
  private readonly tables: Map<string, Table> = new Map();
  private readonly columns: Column[] = [];

  constructor(private readonly instancesOf: (component: string) => readonly Location[]) {}

  /** `slot` names the policy that declares them, if it is not the component. */
  open(declared: StatisticDeclarations | undefined, location: Location, slot?: string): Record<string, Statistic> {
    if (declared === undefined) return {};
    const table = this.tableOf(declared, location.name, slot ? `${slot}.` : '');
    const { columns, rows } = table;
    const row = rows.get(location) ?? newRow(columns);
    if (!rows.has(location)) this.opened.push({ location, slot, row });
    rows.set(location, row);
    table.ordered = undefined;
    return Object.fromEntries(columns.map(({ key }, index) => [key, row[index]]));
  }

  merged(gpu?: number): StatisticsSnapshot {
    return new StatisticsSnapshot(
      [...this.tables.values()].flatMap((table) => {
        const { columns, locations, blankRow } = table;
        if (gpu !== undefined && locations[0].gpu === undefined) return [];
        const parts = [blankRow];
        for (const [location, row] of inOrder(table)) if (gpu === undefined || location.gpu === gpu) parts.push(row);
        return columns.map(({ mergedKey }, index) => [mergedKey, parts.map((row) => row[index])] as const);
      }),
    );
  }

  read(gpu: number): StatisticsReading {
    const reading = new StatisticsReading(this.columns);
    for (const table of this.tables.values()) {
      for (const [location, row] of inOrder(table)) if (location.gpu === gpu) reading.add(table.firstColumn, row);
    }
    return reading;
  }

  readOf(locations: readonly Location[]): StatisticsReading {
    const reading = new StatisticsReading(this.columns);
    for (const { firstColumn, rows } of this.tables.values()) {
      for (const location of locations) {
        const row = rows.get(location);
        if (row) reading.add(firstColumn, row);
      }
    }
    return reading;
  }

  /** The live statistics of each instance that has been created, and their columns. */
  *rows(): Iterable<readonly [Location, Row, readonly ReadColumn[]]> {
    for (const table of this.tables.values()) {
      for (const [location, row] of inOrder(table)) yield [location, row, table.columns];
    }
  }

  /** Returns a function that puts every statistic back to what it is now. */
  save(): () => void {
    const saved = [...this.tables.values()].map((table) => ({
      table,
      copies: new Map([...table.rows].map(([location, row]) => [location, structuredClone(row)])),
    }));
    return () => {
      for (const { table, copies } of saved) {
        for (const [location, row] of table.rows) {
          const earlier = structuredClone(copies.get(location) ?? table.blankRow);
          row.forEach((statistic, index) => Object.assign(statistic, earlier[index]));
        }
      }
    };
  }

  perInstance(): Record<string, Record<string, number>> {
    const instances = new Map<string, Record<string, number>>();
    for (const { columns, locations, rows, blankRow } of this.tables.values()) {
      if (columns.length === 0) continue;
      const blank = valuesOf(blankRow, columns);
      for (const location of locations) {
        const row = rows.get(location);
        const values = row ? valuesOf(row, columns) : { ...blank };
        const earlier = instances.get(location.path);
        instances.set(location.path, earlier ? Object.assign(earlier, values) : values);
      }
    }
    return Object.fromEntries(instances);
  }

  private tableOf(declared: StatisticDeclarations, component: string, prefix: string): Table {
    const name = `${component}.${prefix}`;
    if (!this.tables.has(name)) {
      const columns = Object.entries(declared).map(([key, { kind }]) => ({
        key,
        kind,
        instanceKey: prefix + key,
        mergedKey: name + key,
        statisticClass: statisticClasses[kind],
        tallySlot: kind === 'kernelCounter' ? this.kernelCounterKeys.push(name + key) - 1 : -1,
      }));
      const locations = this.instancesOf(component);
      const firstColumn = this.columns.push(...columns) - columns.length;
      this.tables.set(name, {
        columns,
        firstColumn,
        locations,
        rows: new Map(),
        ordered: undefined,
        blankRow: newRow(columns),
      });
    }
    return this.tables.get(name)!;
  }
}
