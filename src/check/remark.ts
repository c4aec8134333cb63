import { Document, isCollection, isScalar, visit } from "yaml";
import { type Finding, REASONS, type ReasonCode } from "../../machines/reasons.ts";

/** Something that a check found. A problem fails the check, and a warning does not. */
export interface Remark {
  readonly level: "problem" | "warning";
  /** What a run would report. */
  readonly code: ReasonCode;
  readonly card: string | null;
  readonly message: string;
  readonly advice: string;
  /** YAML to merge into the cell, where the numbers show what it should say. */
  readonly fix: string | null;
}

export function remarkOn(finding: Finding, extras: Partial<Remark> = {}): Remark {
  const { code, message } = finding;
  return { level: "problem", code, card: null, message, advice: REASONS[code].advice, fix: null, ...extras };
}

/** The first of each level and code. */
export function onceEach(remarks: readonly Remark[]): Remark[] {
  return remarks.filter(
    (remark) => remarks.find(({ level, code }) => level === remark.level && code === remark.code) === remark,
  );
}

/** Settings as a cell file would have them, with the innermost below the top level on one line. */
export function asYaml(settings: object): string {
  const document = new Document(settings, { aliasDuplicateObjects: false });
  visit(document, {
    Collection(_, node, parents) {
      const values = node.items.map((item) => (isScalar(item) ? item : (item as { value?: unknown }).value));
      node.flow = parents.length > 1 && !values.some(isCollection);
    },
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false }).trimEnd();
}

/** Two significant digits, and never less than the value. */
export function roundedUp(value: number): number {
  if (value <= 0) return 0;
  const step = 10 ** (Math.floor(Math.log10(value)) - 1);
  return Number((Math.ceil(value / step - 1e-9) * step).toPrecision(3));
}
