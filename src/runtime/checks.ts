import { inspect } from 'node:util';
import { InputError } from '../base/errors.ts';
import { suggest } from '../base/suggest.ts';

export function checkWholeNumber(what: string, value: number, lowest: number = 0, highest: number = Infinity): number {
  if (Number.isSafeInteger(value) && value >= lowest && value <= highest) return value;
  const range = highest === Infinity ? `from ${lowest} up` : `from ${lowest} to ${highest}`;
  throw new InputError(`${what} is ${inspect(value)}. It must be a whole number ${range}.`);
}

export function checkChoice<Choice extends string>(what: string, value: Choice, choices: readonly Choice[]): Choice {
  if (choices.includes(value)) return value;
  throw new InputError(`${what} cannot be ${inspect(value)}. ${suggest(String(value), choices)}`);
}

/** Callers in plain JavaScript have no compiler to catch a misspelt option. */
export function checkOptions<Options extends object>(
  call: string,
  options: Options,
  known: readonly (keyof Options & string)[],
): void {
  if (typeof options !== 'object' || options === null) {
    throw new InputError(`${call}: the options are ${inspect(options)}. Give an object (${known.join(', ')}).`);
  }
  for (const key of Object.keys(options)) {
    if (known.includes(key as keyof Options & string)) continue;
    throw new InputError(`${call} has no option "${key}". ${suggest(key, known)}`);
  }
}
