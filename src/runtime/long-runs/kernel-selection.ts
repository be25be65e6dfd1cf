import { inspect } from 'node:util';
import { InputError } from '../../base/errors.ts';
import type { LongRunOptions } from '../api.ts';
import { checkWholeNumber } from '../checks.ts';
import { isMangledAs } from '../launch/symbol-names.ts';

const MAX_WARM_KERNELS = 1000;

/** `warming` kernels go through the timing model, and are left out of the statistics. */
export type Treatment = 'timed' | 'warming' | 'fast-forwarded';

interface Selector {
  readonly given: number | string;
  /** The name is undefined for a launch that has not been made yet. */
  matches(index: number, name: string | undefined): boolean;
}

/** Decides which launches are timed when the rest are fast-forwarded. Indices count each process's launches. */
export class KernelSelection {
  private readonly selectors: readonly Selector[];
  private readonly warmKernels: number;
  private readonly unused: Set<Selector>;
  /** `process index` of the launches made so far that are to be timed. */
  private readonly chosen: Set<string> = new Set();

  constructor(private readonly options: LongRunOptions) {
    const { timeKernels = [], warmKernels = 0 } = options;
    if (!Array.isArray(timeKernels)) {
      throw new InputError(`timeKernels is ${inspect(timeKernels)}. Give a list, such as [3, '5-9', 'saxpy'].`);
    }
    this.selectors = timeKernels.map(parseSelector);
    this.unused = new Set(this.selectors);
    this.warmKernels = checkWholeNumber('warmKernels', warmKernels, 0, MAX_WARM_KERNELS);
  }

  /** Those that have matched no launch. */
  get unmatched(): (number | string)[] {
    return [...this.unused].map(({ given }) => given);
  }

  noteLaunch(process: number, index: number, name: string, isMarked: boolean): void {
    const matching = this.selectors.filter((selector) => selector.matches(index, name));
    for (const selector of matching) this.unused.delete(selector);
    if (matching.length > 0 || (isMarked && this.options.timeMarked)) this.chosen.add(`${process} ${index}`);
  }

  /** Ask when the kernel is about to start, by when the host has often queued those that follow it. */
  treatmentOf(process: number, index: number): Treatment {
    if (this.chosen.has(`${process} ${index}`)) return 'timed';
    for (let later = index + 1; later <= index + this.warmKernels; later++) {
      const isChosen = this.chosen.has(`${process} ${later}`);
      if (isChosen || this.selectors.some((selector) => selector.matches(later, undefined))) return 'warming';
    }
    return 'fast-forwarded';
  }
}

function parseSelector(given: number | string): Selector {
  const text = typeof given === 'number' ? String(checkWholeNumber('An index in timeKernels', given)) : given;
  const trimmed = typeof text === 'string' ? text.trim() : '';
  const range = /^(\d+)(\s*-\s*(\d*))?$/.exec(trimmed);
  if (!range && /^[A-Za-z_$]/.test(trimmed)) {
    return { given, matches: (_, name) => name !== undefined && (name === trimmed || isMangledAs(name, trimmed)) };
  }
  const first = Number(range?.[1]);
  const last = range?.[2] === undefined ? first : Number(range[3] || Infinity);
  if (first <= last) return { given, matches: (index) => index >= first && index <= last };
  throw new InputError(
    `Cannot choose kernels by ${inspect(given)}. Give a launch's index from 0, a range such as 5-9 or 5-, or a name.`,
  );
}
