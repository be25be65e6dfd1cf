import { blame } from '../../engine/blame.ts';
import type { Actor } from '../../engine/timer.ts';

type Method = (...values: unknown[]) => unknown;

/** Makes a plugin's exceptions carry its own name, and not only that of the component that called it. */
export function guard(behaviour: unknown, { engine, label }: Required<Actor>): unknown {
  const guarded =
    (method: Method): Method =>
    (...values) => {
      try {
        return method.apply(behaviour, values);
      } catch (error) {
        throw blame(error, label, engine.nowPs);
      }
    };
  if (typeof behaviour === 'function') return guarded(behaviour as Method);
  if (typeof behaviour !== 'object' || behaviour === null) throw new TypeError('create must return the policy');
  for (
    let holder: object | null = behaviour;
    holder && holder !== Object.prototype;
    holder = Reflect.getPrototypeOf(holder)
  ) {
    for (const [key, { value }] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
      const isOverridden = holder !== behaviour && Object.hasOwn(behaviour, key);
      if (typeof value === 'function' && key !== 'constructor' && !isOverridden)
        Reflect.set(behaviour, key, guarded(value));
    }
  }
  return behaviour;
}
