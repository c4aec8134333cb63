import type { Span } from "../protocol.ts";

const MOST_KEPT = 20_000;
const MOST_SHOWN = 1000;

export interface Entry<Item> {
  readonly item: Item;
  readonly fromMs: number;
  toMs: number;
  /** A rejection or a fault, which is the last to go. */
  readonly isUrgent: boolean;
  /** Itself, and those after it that were left out. */
  count: number;
}

export interface Shown<Item> {
  readonly items: Item[];
  readonly omitted: number;
}

const lengthOf = ({ fromMs, toMs }: Entry<unknown>): number => toMs - fromMs;

/** The longest in each of `most` equal times, so that a crowd cannot push out one that stands alone. */
function spread<Item>(entries: readonly Entry<Item>[], most: number): readonly Entry<Item>[] {
  if (entries.length <= most) return entries;
  const firstMs = entries.reduce((least, { fromMs }) => Math.min(least, fromMs), Infinity);
  const lastMs = entries.reduce((latest, { fromMs }) => Math.max(latest, fromMs), -Infinity);
  const longest = new Map<number, Entry<Item>>();
  for (const entry of entries) {
    const slot = Math.min(most - 1, Math.floor((most * (entry.fromMs - firstMs)) / (lastMs - firstMs || 1)));
    const rival = longest.get(slot);
    if (slot >= 0 && (!rival || lengthOf(entry) > lengthOf(rival))) longest.set(slot, entry);
  }
  return [...longest.values()];
}

function choose<Item>(entries: readonly Entry<Item>[], most: number): Set<Entry<Item>> {
  const urgent = spread(
    entries.filter(({ isUrgent }) => isUrgent),
    most,
  );
  const rest = entries.filter(({ isUrgent }) => !isUrgent);
  return new Set([...urgent, ...spread(rest, most - urgent.length)]);
}

/** One row of the timeline. Past a bound it thins itself, and keeps count of what went. */
export class Lane<Item> {
  protected entries: Entry<Item>[] = [];

  add(item: Item, fromMs: number, toMs: number, isUrgent = false): void {
    if (this.entries.length >= MOST_KEPT) this.thin();
    this.entries.push({ item, fromMs, toMs, isUrgent, count: 1 });
  }

  between(fromMs: number, toMs: number): Shown<Entry<Item>> {
    const inside = this.entries.filter((entry) => entry.toMs >= fromMs && entry.fromMs <= toMs);
    const chosen = choose(inside, MOST_SHOWN);
    const all = inside.reduce((sum, { count }) => sum + count, 0);
    return { items: inside.filter((entry) => chosen.has(entry)), omitted: all - chosen.size };
  }

  private thin(): void {
    const chosen = choose(this.entries, MOST_KEPT / 2);
    const kept: Entry<Item>[] = [];
    for (const entry of this.entries) {
      if (kept.length === 0 || chosen.has(entry)) kept.push(entry);
      else kept[kept.length - 1].count += entry.count;
    }
    this.entries = kept;
  }
}

/** A lane in which each label lasts until the next. */
export class SpanLane extends Lane<string | number> {
  mark(label: string | number, t: number): void {
    this.extendTo(t);
    if (this.entries.at(-1)?.item !== label) this.add(label, t, t);
  }

  extendTo(t: number): void {
    const last = this.entries.at(-1);
    if (last && t > last.toMs) last.toMs = t;
  }

  /** Cut to the stretch. */
  spans(fromMs: number, toMs: number): Shown<Span> {
    const { items, omitted } = this.between(fromMs, toMs);
    const spans = items.map((entry) => ({
      fromMs: Math.max(fromMs, entry.fromMs),
      toMs: Math.min(toMs, entry.toMs),
      label: String(entry.item),
    }));
    return { items: spans, omitted };
  }
}
