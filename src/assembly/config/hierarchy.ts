import { suggest } from '../../base/suggest.ts';
import type { Location } from '../../declaration/context.ts';
import { GPU, SYSTEM, type Entry } from './entries.ts';
import type { Expression } from './expression.ts';

const MAX_INSTANCES = 200_000;
const MAX_NESTING = 16;

/** One instance of a group or a component. */
export class Instance implements Location {
  readonly name: string;
  readonly parent: Instance | undefined;
  readonly index: number;
  readonly count: number;
  readonly gpu: number | undefined;
  readonly path: string;
  /** All that it encloses, by name. Most enclose nothing. */
  private members: Map<string, Instance[]> | undefined = undefined;

  constructor(name: string, parent: Instance | undefined, index: number, count: number) {
    this.name = name;
    this.parent = parent;
    this.index = index;
    this.count = count;
    this.gpu = name === GPU ? index : parent?.gpu;
    const own = count > 1 ? `${name}[${index}]` : name;
    this.path = this.gpu === undefined ? own : name === GPU ? `${GPU}${index}` : `${GPU}${this.gpu}.${own}`;
    for (let around = parent; around; around = around.parent) {
      around.members ??= new Map();
      if (!around.members.get(name)?.push(this)) around.members.set(name, [this]);
    }
  }

  readonly indexOf = (group: string): number | undefined => this.enclosing(group)?.index;

  /** Itself, or the instance of that name around it. */
  enclosing(name: string): Instance | undefined {
    return this.name === name ? this : this.parent?.enclosing(name);
  }

  /** The instances of that name among itself and all that it encloses. */
  membersNamed(name: string): readonly Instance[] {
    return this.name === name ? [this] : (this.members?.get(name) ?? []);
  }

  /** The instances of that name in the innermost group around it that has any. */
  nearest(name: string): readonly Instance[] {
    const members = this.membersNamed(name);
    return members.length > 0 ? members : (this.parent?.nearest(name) ?? []);
  }
}

/** The share of `total` that falls to one of `parts`. The first ones take the remainder. */
export function shareOf(total: number, parts: number, index: number): number {
  return Math.floor(total / parts) + Number(index < total % parts);
}

/** Expands groups and components into instances. Counts may refer to each other, so each is worked out on demand. */
export class Hierarchy {
  readonly root: Instance = new Instance(SYSTEM, undefined, 0, 1);
  private readonly entries: Map<string, Entry> = new Map();
  private readonly gpus: number;
  private readonly expanded: Set<string> = new Set([SYSTEM, GPU]);
  private readonly counting: string[] = [];
  private size: number = 0;

  constructor(entries: readonly Entry[], gpus: number) {
    this.gpus = gpus;
    for (const entry of entries) {
      if (this.entries.has(entry.name)) entry.source.failAtKey('a group has this name already');
      this.entries.set(entry.name, entry);
    }
    for (const entry of entries) this.checkNesting(entry);
    for (let index = 0; index < gpus; index++) new Instance(GPU, this.root, index, gpus);
    for (const entry of entries) this.instancesOf(entry.name);
  }

  get names(): string[] {
    return [GPU, ...this.entries.keys()];
  }

  /** A name and those of the groups around it, from the inside out. */
  chainOf(name: string): string[] {
    return name === SYSTEM ? [SYSTEM] : [name, ...this.chainOf(this.parentOf(name))];
  }

  instancesOf(name: string): readonly Instance[] {
    if (!this.expanded.has(name)) this.expand(this.entries.get(name)!);
    return this.root.membersNamed(name);
  }

  /** The instance that has the same place in another GPU. */
  counterpart(instance: Instance, gpu: number): Instance {
    return this.instancesOf(instance.name)[gpu * instance.count + instance.index];
  }

  /** The value of `gpus` or `NAME.count`, seen from inside an instance. */
  valueOf(name: string, scope: Instance, expression: Expression): number {
    if (name === 'gpus') return this.gpus;
    const counted = name.replace(/\.count$/, '');
    if (counted === name || (counted !== GPU && !this.entries.has(counted))) {
      const choices = ['gpus', ...[...this.entries.keys()].map((known) => `${known}.count`)];
      expression.source.fail(`"${name}" has no value here. ${suggest(name, choices)}`);
    }
    const around = this.chainOf(counted)
      .slice(1)
      .map((group) => scope.enclosing(group))
      .find((instance) => instance !== undefined)!;
    const count = this.entries.get(counted)?.count;
    // A total needs no instances, so a group's count can depend on how many components will go in it.
    if (count && around.name === this.homeOf(counted)) return this.evaluateCount(counted, count, around);
    this.instancesOf(counted);
    return around.membersNamed(counted).length;
  }

  private parentOf(name: string): string {
    return name === GPU ? SYSTEM : (this.entries.get(name)!.within?.text ?? GPU);
  }

  /** What `count` counts in. */
  private homeOf(name: string): string {
    return this.chainOf(name).includes(GPU) ? GPU : SYSTEM;
  }

  private checkNesting(entry: Entry): void {
    const chain = [entry.name];
    for (let within = entry.within; within; within = this.entries.get(within.text)?.within) {
      const { text } = within;
      if (text !== SYSTEM && text !== GPU && !this.entries.has(text)) {
        within.fail(`no group or component named "${text}". ${suggest(text, [SYSTEM, ...this.names])}`);
      }
      if (chain.includes(text)) within.fail(`these are inside each other: ${[...chain, text].join(' in ')}`);
      if (chain.push(text) > MAX_NESTING) within.fail(`groups can nest at most ${MAX_NESTING} deep`);
    }
  }

  private evaluateCount(name: string, expression: Expression, scope: Instance): number {
    const { source, text } = expression;
    if (this.counting.includes(name))
      source.fail(`these counts depend on each other: ${[...this.counting, name].join(' -> ')}`);
    if (this.counting.push(name) > MAX_NESTING)
      source.fail(`counts can depend on each other at most ${MAX_NESTING} deep`);
    const known = new Map([...expression.names].map((used) => [used, this.valueOf(used, scope, expression)]));
    const count = expression.evaluate((used) => known.get(used)!);
    this.counting.pop();
    const isLiteral = expression.names.size === 0;
    const subject = isLiteral ? text : `"${text}" gives ${count} in ${scope.path}, which`;
    if (!Number.isInteger(count))
      source.fail(`${subject} is not a whole number${isLiteral ? '' : '. Use ceil() or floor()'}`);
    if (count < Number(isLiteral)) source.fail(`${subject} is too small: the least is ${Number(isLiteral)}`);
    return count;
  }

  private expand({ name, source, count, countEach }: Entry): void {
    const parentName = this.parentOf(name);
    this.instancesOf(parentName);
    for (const home of this.instancesOf(this.homeOf(name))) {
      const parents = home.membersNamed(parentName);
      const total = count && this.evaluateCount(name, count, home);
      if (total && parents.length === 0) count.source.fail(`there is no ${parentName} to put them in`);
      const shares = parents.map((parent, index) => {
        if (total !== undefined) return shareOf(total, parents.length, index);
        return countEach ? this.evaluateCount(name, countEach, parent) : 1;
      });
      const sum = shares.reduce((a, b) => a + b, 0);
      this.size += sum;
      if (this.size > MAX_INSTANCES) {
        ((count ?? countEach)?.source ?? source).fail(`a system can have at most ${MAX_INSTANCES} instances in all`);
      }
      let index = 0;
      for (const [position, parent] of parents.entries()) {
        for (let made = 0; made < shares[position]; made++) new Instance(name, parent, index++, sum);
      }
    }
    this.expanded.add(name);
  }
}
