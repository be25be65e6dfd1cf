import { InputError } from '../../base/errors.ts';
import { PS_PER_NS } from '../../engine/clock.ts';
import { PortSelector } from './port-path.ts';
import type { TracedMessage } from './traced-message.ts';

/** A message passes if it fits every key that is given. A list takes any of its entries. */
export interface TraceFilter {
  /** At either end: `l1v`, `cu[3]`, `gpu1`, `gpu1.l2` or `l2.lower`. */
  readonly components?: readonly string[];
  /** Such as `Read` or `ReadDone`. */
  readonly types?: readonly string[];
  /** By name. */
  readonly kernels?: readonly string[];
  /** Sent at or after this time. */
  readonly fromNs?: number;
  /** Sent at or before this time. */
  readonly untilNs?: number;
}

/** A filter's tests one by one, so that a tap can try the cheap ones first. */
export class MessageFilter {
  private readonly selectors: readonly PortSelector[] | undefined;
  private readonly types: readonly string[] | undefined;
  private readonly kernels: readonly string[] | undefined;
  private readonly fromPs: number;
  private readonly untilPs: number;

  constructor({ components, types, kernels, fromNs = 0, untilNs = Infinity, ...others }: TraceFilter = {}) {
    const [unknown] = Object.keys(others);
    if (unknown !== undefined) {
      throw new InputError(`A trace filter has no key "${unknown}". Use components, types, kernels, fromNs or untilNs`);
    }
    if (![components, types, kernels].every((list) => list === undefined || Array.isArray(list))) {
      throw new InputError("A trace filter's components, types and kernels are lists, such as ['l1v', 'l2']");
    }
    if (!(fromNs <= untilNs))
      throw new InputError(`The trace would end at ${untilNs} ns, before its start at ${fromNs} ns`);
    this.selectors = components?.map((text) => new PortSelector(text));
    this.types = types;
    this.kernels = kernels;
    this.fromPs = Math.round(fromNs * PS_PER_NS);
    this.untilPs = Math.round(untilNs * PS_PER_NS);
  }

  checkComponents(portPaths: readonly string[]): void {
    for (const selector of this.selectors ?? []) selector.checkAgainst(portPaths);
  }

  takesRoute(from: string, to: string): boolean {
    return this.selectors?.some((selector) => selector.matches(from) || selector.matches(to)) ?? true;
  }

  takesTime(sentPs: number): boolean {
    return sentPs >= this.fromPs && sentPs <= this.untilPs;
  }

  takesType(type: string): boolean {
    return this.types?.includes(type) ?? true;
  }

  takesKernel(kernel: string | undefined): boolean {
    return this.kernels?.includes(kernel!) ?? true;
  }

  takes({ from, to, sentPs, type, kernel }: TracedMessage): boolean {
    return this.takesTime(sentPs) && this.takesType(type) && this.takesKernel(kernel) && this.takesRoute(from, to);
  }
}
