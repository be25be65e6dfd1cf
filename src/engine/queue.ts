/** A first-in, first-out ring that grows as needed. */
export class Queue<Item> {
  /** How many items it holds. */
  length: number = 0;
  private items: (Item | undefined)[] = [undefined, undefined, undefined, undefined];
  private head: number = 0;

  /** The oldest item, or undefined if it is empty. */
  get first(): Item | undefined {
    return this.items[this.head];
  }

  /** Counts from the oldest item. */
  at(index: number): Item | undefined {
    return index < this.length ? this.items[(this.head + index) & (this.items.length - 1)] : undefined;
  }

  /** Adds an item as the newest. */
  push(item: Item): void {
    if (this.length === this.items.length) this.grow();
    this.items[(this.head + this.length++) & (this.items.length - 1)] = item;
  }

  /** Removes the oldest item and returns it. */
  shift(): Item | undefined {
    if (this.length === 0) return undefined;
    const item = this.items[this.head];
    this.items[this.head] = undefined;
    this.head = (this.head + 1) & (this.items.length - 1);
    this.length--;
    return item;
  }

  private grow(): void {
    const { items, head } = this;
    this.items = items.slice(head).concat(
      items.slice(0, head),
      items.map(() => undefined),
    );
    this.head = 0;
  }
}
