import type { ComponentEntry } from './entries.ts';
import { shareOf } from './hierarchy.ts';
import { sourceOf } from './source.ts';
import { checkTogether, readParameter, type Values } from './values.ts';

/** The checked parameters of each of a GPU's instances. They differ only in what is split unevenly. */
export function instanceParameters(entry: ComponentEntry, count: number): Values[] {
  const { definition, parameters, source } = entry;
  const splits = count > 1 ? Object.entries(entry.split) : [];
  const variants = new Map<string, Values>();

  const sharesAt = (index: number): number[] =>
    splits.map(([name, granule]) => {
      const granules = (parameters[name] as number) / granule;
      if (!Number.isInteger(granules) || granules < count) {
        const step = String(definition.parameters![name].format(granule));
        source
          .at([name])
          .fail(`it is split over ${count} instances in steps of ${step}, so give ${count} or more whole steps`);
      }
      return granule * shareOf(granules, count, index);
    });

  const variantWith = (shares: readonly number[]): Values => {
    const note = splits.length > 0 ? ` (in one of the ${count} instances that share it)` : '';
    const values = { ...parameters };
    for (const [position, [name]] of splits.entries()) {
      const declared = definition.parameters![name];
      const { place, label } = source.at([name]);
      values[name] = readParameter(declared, sourceOf(declared.format(shares[position]), place, label + note));
    }
    checkTogether(definition, values, source, note);
    return Object.freeze(values);
  };

  return Array.from({ length: count }, (_, index) => {
    const shares = sharesAt(index);
    const key = shares.join();
    if (!variants.has(key)) variants.set(key, variantWith(shares));
    return variants.get(key)!;
  });
}
