import { MAX_DEPTH, MAX_VALUES, tooComplex } from "./arrays.ts";

/** A callable that the pickle names. It is only ever a name. */
export class Global {
  constructor(readonly name: string) {}
}

/** A call that the pickle asks for, noted and never made. */
export class Call {
  state: unknown;
  constructor(
    readonly name: string,
    readonly args: readonly unknown[],
  ) {}
}

/** Shared by a pickle and those inside it. */
export interface Budget {
  opcodes: number;
}

const TEXT_BYTES_PER_VALUE = 64;

export const newBudget = (): Budget => ({ opcodes: MAX_VALUES });

const NEWLINE = 0x0a;

function malformed(): Error {
  return new Error("its reply is not a well-formed pickle");
}

/** Reads pickles as data, one after the other. It knows the opcodes that protocols 2 to 5 use for such data. */
export class Unpickler {
  private stack: unknown[] = [];
  private readonly marked: unknown[][] = [];
  private readonly memo = new Map<number, unknown>();

  constructor(
    private readonly bytes: Buffer,
    private readonly allowed: ReadonlySet<string>,
    private readonly budget: Budget,
    public at = 0,
  ) {}

  load(): unknown {
    for (let code = this.uint(1); code !== 0x2e; code = this.uint(1)) {
      if (--this.budget.opcodes < 0 || this.marked.length > MAX_DEPTH) throw tooComplex();
      if (this.arrange(code)) continue;
      // A tuple's opcode swaps the stack, so the value comes first.
      const value = this.scalar(code) ?? this.compound(code);
      this.stack.push(value);
    }
    return this.pop();
  }

  /** The opcodes that leave no new value. */
  private arrange(code: number): boolean {
    const opcode = String.fromCharCode(code);
    if (opcode === "\x94") this.memo.set(this.memo.size, this.stack.at(-1));
    else if (opcode === "q" || opcode === "r")
      this.memo.set(this.uint(opcode === "q" ? 1 : 4), this.stack.at(-1));
    else if (opcode === "\x80" || opcode === "\x95") this.skip(opcode === "\x80" ? 1 : 8);
    else if (opcode === "(") {
      this.marked.push(this.stack);
      this.stack = [];
    } else if (opcode === "a" || opcode === "e")
      this.append(opcode === "a" ? this.popLast(1) : this.popMarked());
    else if (opcode === "s" || opcode === "u")
      this.setItems(opcode === "s" ? this.popLast(2) : this.popMarked());
    else if (opcode === "b") {
      const state = this.pop();
      this.top(Call).state = state;
    } else return false;
    return true;
  }

  private scalar(code: number): unknown {
    switch (String.fromCharCode(code)) {
      case "K":
        return this.uint(1);
      case "M":
        return this.uint(2);
      case "J":
        return this.uint(4) | 0;
      case "\x8a":
        return this.long(this.take(this.uint(1)));
      case "G":
        return this.bytes.readDoubleBE(this.skip(8));
      case "\x88":
      case "\x89":
        return code === 0x88;
      case "\x8c":
        return this.text(this.uint(1));
      case "X":
        return this.text(this.uint(4));
      case "C":
        return this.take(this.uint(1));
      case "B":
        return this.take(this.uint(4));
      default:
        return undefined;
    }
  }

  private compound(code: number): unknown {
    switch (String.fromCharCode(code)) {
      case "N":
        return null;
      case "h":
      case "j":
        return this.memo.get(this.uint(code === 0x68 ? 1 : 4));
      case "}":
        return new Map();
      case "]":
      case ")":
        return [];
      case "t":
        return this.popMarked();
      case "\x85":
      case "\x86":
      case "\x87":
        return this.popLast(code - 0x84);
      case "c":
      case "i":
        return this.global([this.line(), this.line()]);
      case "\x93":
        return this.global(this.popLast(2));
      case "R":
      case "\x81":
        return this.call(this.popLast(2));
      case "Q":
        // A persistent id stands for itself.
        return this.pop();
      default:
        throw malformed();
    }
  }

  private global(parts: unknown[]): Global {
    if (parts.some((part) => typeof part !== "string")) throw malformed();
    const name = parts.join(".");
    if (this.allowed.has(name)) return new Global(name);
    throw new Error(`its pickle names ${name.slice(0, 100)}, which is not on the allowlist. Nothing was run`);
  }

  private call([callable, args]: unknown[]): Call {
    if (callable instanceof Global && Array.isArray(args)) return new Call(callable.name, args);
    throw malformed();
  }

  private append(items: unknown[]): void {
    const list = this.top(Array);
    for (const item of items) list.push(item);
  }

  private setItems(items: unknown[]): void {
    const dict = this.top(Map);
    for (let index = 0; index < items.length; index += 2) dict.set(items[index], items[index + 1]);
  }

  private top<Kind>(kind: new (...args: never[]) => Kind): Kind {
    const value = this.stack.at(-1);
    if (value instanceof kind) return value;
    throw malformed();
  }

  private pop(): unknown {
    if (this.stack.length === 0) throw malformed();
    return this.stack.pop();
  }

  private popLast(count: number): unknown[] {
    if (this.stack.length < count) throw malformed();
    // `splice` costs several times as much.
    const items = this.stack.slice(-count);
    while (count-- > 0) this.stack.pop();
    return items;
  }

  private popMarked(): unknown[] {
    const [items, outer] = [this.stack, this.marked.pop()];
    if (!outer) throw malformed();
    this.stack = outer;
    return items;
  }

  private long(bytes: Buffer): number {
    return bytes.reduceRight((sum, byte) => 256 * sum + byte, (bytes.at(-1) ?? 0) > 127 ? -1 : 0);
  }

  private line(): string {
    return this.text(this.bytes.indexOf(NEWLINE, this.at) + 1 - this.at).trimEnd();
  }

  /** Through the memo, a pickle can have one inside it read any number of times. So long text counts for more. */
  private text(size: number): string {
    const start = this.skip(size);
    this.budget.opcodes -= Math.floor(size / TEXT_BYTES_PER_VALUE);
    return this.bytes.toString("utf8", start, this.at);
  }

  private uint(size: number): number {
    const at = this.skip(size);
    return size === 1 ? this.bytes[at] : this.bytes.readUIntLE(at, size);
  }

  private take(size: number): Buffer {
    return this.bytes.subarray(this.skip(size), this.at);
  }

  private skip(size: number): number {
    if (size < 0 || this.at + size > this.bytes.length) throw malformed();
    this.at += size;
    return this.at - size;
  }
}
