interface Node<Item> {
  readonly item: Item;
  readonly priority: number;
  lower: Node<Item> | undefined;
  higher: Node<Item> | undefined;
  /** The largest size in this subtree. */
  largest: number;
}

/**
 * Ranges that do not overlap, in the order of their starts. Every operation takes logarithmic time, in whatever order
 * they come and go: this is a treap, whose priorities are pseudo-random and the same in every run.
 */
export class RangeTree<Item> {
  private root: Node<Item> | undefined = undefined;
  private priority: number = 1;

  /** An item's start and size must not change while it is in the tree. */
  constructor(
    private readonly startOf: (item: Item) => number,
    private readonly sizeOf: (item: Item) => number,
  ) {}

  /** The last that starts at or below `position`. */
  atOrBelow(position: number): Item | undefined {
    let found: Item | undefined;
    for (let node = this.root; node !== undefined;) {
      const qualifies = this.startOf(node.item) <= position;
      if (qualifies) found = node.item;
      node = qualifies ? node.higher : node.lower;
    }
    return found;
  }

  /** The first that starts above `position`. */
  above(position: number): Item | undefined {
    let found: Item | undefined;
    for (let node = this.root; node !== undefined;) {
      const qualifies = this.startOf(node.item) > position;
      if (qualifies) found = node.item;
      node = qualifies ? node.lower : node.higher;
    }
    return found;
  }

  /** The first that has at least this size. */
  firstFit(size: number): Item | undefined {
    for (let node = this.root; node !== undefined;) {
      if (node.lower !== undefined && node.lower.largest >= size) node = node.lower;
      else if (this.sizeOf(node.item) >= size) return node.item;
      else node = node.higher;
    }
    return undefined;
  }

  add(item: Item): void {
    // Marsaglia's xorshift.
    this.priority ^= this.priority << 13;
    this.priority ^= this.priority >>> 17;
    this.priority ^= this.priority << 5;
    const node = { item, priority: this.priority, lower: undefined, higher: undefined, largest: this.sizeOf(item) };
    this.root = this.insert(this.root, node, this.startOf(item));
  }

  /** The item must be in the tree. */
  delete(item: Item): void {
    this.root = this.remove(this.root!, this.startOf(item));
  }

  private insert(top: Node<Item> | undefined, added: Node<Item>, start: number): Node<Item> {
    if (top === undefined) return added;
    const isLower = start < this.startOf(top.item);
    const child = this.insert(isLower ? top.lower : top.higher, added, start);
    const rises = child.priority > top.priority;
    if (isLower) top.lower = rises ? child.higher : child;
    else top.higher = rises ? child.lower : child;
    this.measure(top);
    if (!rises) return top;
    if (isLower) child.higher = top;
    else child.lower = top;
    return this.measure(child);
  }

  private remove(top: Node<Item>, start: number): Node<Item> | undefined {
    const topStart = this.startOf(top.item);
    if (start === topStart) return this.join(top.lower, top.higher);
    if (start < topStart) top.lower = this.remove(top.lower!, start);
    else top.higher = this.remove(top.higher!, start);
    return this.measure(top);
  }

  private join(lower: Node<Item> | undefined, higher: Node<Item> | undefined): Node<Item> | undefined {
    if (lower === undefined || higher === undefined) return lower ?? higher;
    if (lower.priority > higher.priority) {
      lower.higher = this.join(lower.higher, higher);
      return this.measure(lower);
    }
    higher.lower = this.join(lower, higher.lower);
    return this.measure(higher);
  }

  private measure(node: Node<Item>): Node<Item> {
    node.largest = Math.max(this.sizeOf(node.item), node.lower?.largest ?? 0, node.higher?.largest ?? 0);
    return node;
  }
}
