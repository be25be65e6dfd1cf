import { InvalidArgumentError, Option } from 'commander';
import { parseQuantity, plain } from '../base/units.ts';
import { MOST_THREADS } from '../base/worker-thread.ts';

export function repeatable(flags: string, description: string): Option {
  return new Option(flags, `${description} (repeatable)`).argParser(
    (value: string, earlier: string[] | undefined): string[] => [...(earlier ?? []), value],
  );
}

export function setOption(): Option {
  return repeatable('--set <key=value>', 'override a config value, such as cu.count=16');
}

function wholeNumberFrom(least: number, most: number = Infinity): (text: string) => number {
  return (text) => {
    const value = parseQuantity(text, plain);
    if (typeof value === 'number' && Number.isSafeInteger(value) && value >= least && value <= most) return value;
    const range = most === Infinity ? `${least} up, such as 5 or 5e6` : `${least} to ${most}`;
    throw new InvalidArgumentError(`Give a whole number from ${range}.`);
  };
}

export const parseCount: (text: string) => number = wholeNumberFrom(1);
export const parseIndex: (text: string) => number = wholeNumberFrom(0);
export const parseThreadCount: (text: string) => number = wholeNumberFrom(1, MOST_THREADS);
