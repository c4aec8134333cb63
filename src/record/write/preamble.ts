import { TOPICS, type Topic } from "../../../actors/packets.ts";
import { JSON_SCHEMAS } from "../format/json-schemas.ts";
import { FORMAT_VERSION, HEADER_METADATA, isTickTopic, type RecordHeader } from "../format/layout.ts";
import { McapRecordBuilder } from "../format/mcap.ts";
import { protobufSchema } from "../format/protobuf-schema.ts";

/** All of a file before its first chunk, in the parts that its summary section needs again. */
export interface Preamble {
  /** The magic and MCAP's own header. */
  readonly opening: Uint8Array;
  readonly schemas: Uint8Array;
  readonly channels: Uint8Array;
  /** Last, so that a file which has its header has its channels. */
  readonly header: Uint8Array;
}

function build(write: (builder: McapRecordBuilder) => void): Uint8Array {
  const builder = new McapRecordBuilder();
  write(builder);
  return builder.buffer;
}

function writeSchema(builder: McapRecordBuilder, topic: Topic, channel: number): void {
  const name = `reins.${topic[0].toUpperCase()}${topic.slice(1)}`;
  const content = isTickTopic(topic)
    ? { encoding: "protobuf", data: protobufSchema() }
    : { encoding: "jsonschema", data: Buffer.from(JSON.stringify(JSON_SCHEMAS[topic])) };
  builder.writeSchema({ id: channel + 1, name, ...content });
}

function writeChannel(builder: McapRecordBuilder, topic: Topic, id: number): void {
  const messageEncoding = isTickTopic(topic) ? "protobuf" : "json";
  builder.writeChannel({ id, schemaId: id + 1, topic, messageEncoding, metadata: new Map() });
}

function headerFields({ cell, ...run }: RecordHeader): Map<string, string> {
  return new Map([
    ["version", String(FORMAT_VERSION)],
    ["run", JSON.stringify(run)],
    ["cellHash", cell.hash],
    // A bring-up's arguments and environment may hold secrets, and no replay needs them.
    ["cell", JSON.stringify({ ...cell, folder: undefined, bringup: undefined })],
  ]);
}

/** A topic's channel is its index in `TOPICS`. */
export function buildPreamble(header: RecordHeader): Preamble {
  return {
    opening: build((builder) => {
      builder.writeMagic();
      builder.writeHeader({ profile: "", library: "reins" });
    }),
    schemas: build((builder) => {
      for (const [channel, topic] of TOPICS.entries()) writeSchema(builder, topic, channel);
    }),
    channels: build((builder) => {
      for (const [channel, topic] of TOPICS.entries()) writeChannel(builder, topic, channel);
    }),
    header: build((builder) =>
      builder.writeMetadata({ name: HEADER_METADATA, metadata: headerFields(header) }),
    ),
  };
}
