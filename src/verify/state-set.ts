/** A list of integers that grows. */
export class IntList {
  items = new Int32Array(1024);
  length = 0;

  push(value: number): void {
    if (this.length === this.items.length) {
      const larger = new Int32Array(2 * this.length);
      larger.set(this.items);
      this.items = larger;
    }
    this.items[this.length++] = value;
  }
}

/** Numbers rows of integers in the order in which they are first seen. */
export class StateSet {
  size = 0;
  private readonly rows = new IntList();
  /** Open addressing. A slot holds a row's number plus one. */
  private slots = new Int32Array(1024);

  constructor(private readonly width: number) {}

  numberOf(row: Int32Array): number {
    const slot = this.slotOf(row);
    if (this.slots[slot] > 0) return this.slots[slot] - 1;
    for (const value of row) this.rows.push(value);
    this.slots[slot] = ++this.size;
    if (2 * this.size > this.slots.length) this.grow();
    return this.size - 1;
  }

  read(number: number, into: Int32Array): void {
    const { width, rows } = this;
    for (let column = 0; column < width; column++) into[column] = rows.items[number * width + column];
  }

  matches(number: number, row: Int32Array): boolean {
    const { width, rows } = this;
    for (let column = 0; column < width; column++)
      if (rows.items[number * width + column] !== row[column]) return false;
    return true;
  }

  private slotOf(row: Int32Array): number {
    const { slots } = this;
    let hash = 0;
    for (let column = 0; column < row.length; column++) {
      hash = Math.imul(hash ^ row[column], 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    let slot = hash & (slots.length - 1);
    while (slots[slot] > 0 && !this.matches(slots[slot] - 1, row)) slot = (slot + 1) & (slots.length - 1);
    return slot;
  }

  private grow(): void {
    this.slots = new Int32Array(2 * this.slots.length);
    const row = new Int32Array(this.width);
    for (let number = 0; number < this.size; number++) {
      this.read(number, row);
      this.slots[this.slotOf(row)] = number + 1;
    }
  }
}
