import { InvalidArgumentError, Option } from 'commander';
import { parseQuantity, time } from '../base/units.ts';
import { PS_PER_NS } from '../engine/clock.ts';
import type { TraceFilter } from '../observe/trace/filter.ts';

function addNames(text: string, earlier: string[] | undefined): string[] {
  return [...(earlier ?? []), ...text.split(',').map((name) => name.trim())];
}

/** A kernel's name may hold commas, as in `scale<float, 4>`. */
function addName(text: string, earlier: string[] | undefined): string[] {
  return [...(earlier ?? []), text];
}

function parseNs(text: string): number {
  const timePs = parseQuantity(text, time);
  if (typeof timePs === 'string') throw new InvalidArgumentError(`${timePs}.`);
  return timePs / PS_PER_NS;
}

/** `--component` and its like. `run` has them with the prefix `trace-`. */
export class TraceFilterOptions {
  private readonly byKey: Readonly<Record<keyof TraceFilter, Option>>;

  constructor(prefix: string = '') {
    const option = (flags: string, what: string): Option => new Option(`--${prefix}${flags}`, `only messages ${what}`);
    this.byKey = {
      components: option('component <names>', 'to or from these, such as l2,cu[3]').argParser(addNames),
      types: option('type <names>', 'of these types, such as Read,ReadDone').argParser(addNames),
      kernels: option('kernel <name>', 'of this kernel (repeatable)').argParser(addName),
      fromNs: option('from <time>', 'sent from this time on, such as 2us').argParser(parseNs),
      untilNs: option('until <time>', 'sent up to this time').argParser(parseNs),
    };
  }

  get options(): Option[] {
    return Object.values(this.byKey);
  }

  /** Has only the keys that were given. */
  filterOf(values: object): TraceFilter {
    const entries = Object.entries(this.byKey).map(([key, option]) => [
      key,
      Reflect.get(values, option.attributeName()),
    ]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as TraceFilter;
  }
}
