import type { Fault, FaultKind } from "./spec.ts";

/** The faults that have begun. A later one of a kind takes the place of an earlier. */
export class ActiveFaults {
  nowMs = 0;
  private readonly begun = new Map<
    FaultKind,
    { readonly value: number; readonly atMs: number; spent: number }
  >();

  begin({ kind, value }: Fault): void {
    this.begun.set(kind, { value, atMs: this.nowMs, spent: 0 });
  }

  has(kind: FaultKind): boolean {
    return this.begun.has(kind);
  }

  value(kind: FaultKind): number {
    return this.begun.get(kind)?.value ?? 0;
  }

  /** Zero before it has begun. */
  ageS(kind: FaultKind): number {
    return (this.nowMs - (this.begun.get(kind)?.atMs ?? this.nowMs)) / 1000;
  }

  /** For a value in seconds. */
  lasts(kind: FaultKind): boolean {
    const fault = this.begun.get(kind);
    return fault !== undefined && this.nowMs < fault.atMs + 1000 * fault.value;
  }

  /** For a value that counts replies: takes one, if one is left. */
  spend(kind: FaultKind): boolean {
    const fault = this.begun.get(kind);
    return fault !== undefined && fault.spent++ < Math.max(1, fault.value);
  }
}
