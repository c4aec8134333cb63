import { ProtobufWriter } from "./protobuf.ts";
import { type FieldType, PROTOBUF_MESSAGES } from "./tick-fields.ts";

// Numbers from google/protobuf/descriptor.proto.
const SET = { file: 1 };
const FILE = { name: 1, package: 2, messageType: 4 };
const MESSAGE = { name: 1, field: 2 };
const FIELD = { name: 1, number: 3, label: 4, type: 5, typeName: 6, options: 8 };
const OPTIONS = { packed: 2 };
const LABELS = { optional: 1, repeated: 3 };
const TYPES: Record<FieldType, number> = { double: 1, doubles: 1, bool: 8, string: 9, Lease: 11 };

function describeField(out: ProtobufWriter, name: string, type: FieldType, number: number): void {
  const start = out.open(MESSAGE.field);
  out.string(FIELD.name, name);
  out.integer(FIELD.number, number);
  out.integer(FIELD.label, type === "doubles" ? LABELS.repeated : LABELS.optional);
  out.integer(FIELD.type, TYPES[type]);
  if (type === "Lease") out.string(FIELD.typeName, ".reins.Lease");
  if (type === "doubles") {
    const options = out.open(FIELD.options);
    out.bool(OPTIONS.packed, true);
    out.close(options);
  }
  out.close(start);
}

function describeMessage(out: ProtobufWriter, name: string, fields: Record<string, FieldType>): void {
  const start = out.open(FILE.messageType);
  out.string(MESSAGE.name, name);
  for (const [index, [field, type]] of Object.entries(fields).entries()) {
    describeField(out, field, type, index + 1);
  }
  out.close(start);
}

/** A `FileDescriptorSet`. It is proto2, where a reader can tell a missing field from a zero. */
export function protobufSchema(): Uint8Array {
  const bytes = Buffer.alloc(8192);
  const out = new ProtobufWriter(bytes);
  const start = out.open(SET.file);
  out.string(FILE.name, "reins.proto");
  out.string(FILE.package, "reins");
  for (const [name, fields] of Object.entries(PROTOBUF_MESSAGES)) describeMessage(out, name, fields);
  out.close(start);
  return bytes.subarray(0, out.at);
}
