// The few protobuf types that a record uses. A general library allocates for every field.

const VARINT = 0;
const FIXED_64 = 1;
const DELIMITED = 2;

/** Lengths are padded to one width, so that they can be filled in afterwards. */
const LENGTH_BYTES = 3;
/** Room that the fields between two size checks may take. */
const SLACK_BYTES = 256;

/** Writes fields straight into `bytes`. A null field is left out. */
export class ProtobufWriter {
  at = 0;
  private end: number;
  readonly view: DataView;

  constructor(private readonly bytes: Buffer) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    this.end = bytes.length;
  }

  moveTo(start: number, end: number): void {
    this.at = start;
    this.end = end;
  }

  integer(field: number, value: number): void {
    this.varint(field * 8 + VARINT);
    this.varint(value);
  }

  bool(field: number, value: boolean): void {
    this.integer(field, value ? 1 : 0);
  }

  /** Where in `view` the caller puts the number. Passing it here would box it. */
  doubleAt(field: number): number {
    this.varint(field * 8 + FIXED_64);
    this.at += 8;
    return this.at - 8;
  }

  optionalDouble(field: number, value: number | null): void {
    if (value !== null) this.view.setFloat64(this.doubleAt(field), value, true);
  }

  doubles(field: number, values: readonly number[] | null): void {
    if (values === null) return;
    const start = this.open(field, values.length * 8);
    for (let index = 0; index < values.length; index++) {
      this.view.setFloat64(start + index * 8, values[index], true);
    }
    this.at += values.length * 8;
    this.close(start);
  }

  string(field: number, text: string | null): void {
    if (text === null) return;
    const start = this.open(field, text.length * 3);
    let bits = 0;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      this.bytes[start + index] = code;
      bits |= code;
    }
    // For short ASCII names the loop is several times faster than the native encoder.
    this.at += bits < 0x80 ? text.length : this.bytes.write(text, start);
    this.close(start);
  }

  /** Starts a field with a length. Give the result to `close`. */
  open(field: number, maxBytes = 0): number {
    if (this.at + maxBytes + SLACK_BYTES > this.end) throw new RangeError("it is too large");
    this.varint(field * 8 + DELIMITED);
    this.at += LENGTH_BYTES;
    return this.at;
  }

  close(start: number): void {
    const length = this.at - start;
    this.bytes[start - 3] = length | 0x80;
    this.bytes[start - 2] = (length >> 7) | 0x80;
    this.bytes[start - 1] = length >> 14;
  }

  private varint(value: number): void {
    let rest = value;
    for (; rest > 0x7f; rest >>= 7) this.bytes[this.at++] = rest | 0x80;
    this.bytes[this.at++] = rest;
  }
}

/** Reads the fields of messages in `bytes`, in the order in which they were written. */
export class ProtobufReader {
  private at = 0;
  private end = 0;
  private readonly view: DataView;

  constructor(private readonly bytes: Buffer) {
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  moveTo(start: number, end: number): void {
    this.at = start;
    this.end = end;
  }

  bool(field: number): boolean {
    return this.takeTag(field, VARINT) && this.varint() !== 0;
  }

  double(field: number): number | null {
    return this.takeTag(field, FIXED_64) ? this.view.getFloat64(this.skip(8), true) : null;
  }

  doubles(field: number): number[] | null {
    if (!this.takeTag(field, DELIMITED)) return null;
    const values: number[] = [];
    for (let at = this.skip(this.varint()); at < this.at; at += 8)
      values.push(this.view.getFloat64(at, true));
    return values;
  }

  string(field: number): string | null {
    if (!this.takeTag(field, DELIMITED)) return null;
    return this.bytes.toString("utf8", this.skip(this.varint()), this.at);
  }

  /** Whether a nested message comes next. If so, its fields do. */
  enter(field: number): boolean {
    if (!this.takeTag(field, DELIMITED)) return false;
    this.varint();
    return true;
  }

  private takeTag(field: number, wireType: number): boolean {
    const start = this.at;
    if (start < this.end && this.varint() === field * 8 + wireType) return true;
    this.at = start;
    return false;
  }

  /** Returns where the skipped bytes start. */
  private skip(length: number): number {
    const start = this.at;
    this.at += length;
    if (length < 0 || this.at > this.end) throw new Error("a field runs past its message");
    return start;
  }

  private varint(): number {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.view.getUint8(this.at++);
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }
}
