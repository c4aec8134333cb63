"""Prints a record as JSON, read through its index by Python's own MCAP and protobuf libraries."""

import json
import sys
from typing import Any

from google.protobuf.json_format import MessageToDict
from mcap.reader import SeekingReader
from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from mcap_protobuf.decoder import DecoderFactory

PROTOBUF: DecoderFactory = DecoderFactory()


def decode(schema: Schema | None, channel: Channel, message: Message) -> dict[str, Any]:
    decoder = PROTOBUF.decoder_for(channel.message_encoding, schema)
    packet = MessageToDict(decoder(message.data)) if decoder else json.loads(message.data)
    return {"topic": channel.topic, "logTime": message.log_time, "packet": packet}


def read(path: str) -> dict[str, Any]:
    with open(path, "rb") as stream:
        # A pass from the front checks the data section's checksum, which the indexed reader does not.
        for _ in StreamReader(stream, validate_crcs=True).records:
            pass
        stream.seek(0)
        reader = SeekingReader(stream, validate_crcs=True)
        summary = reader.get_summary()
        assert summary and summary.statistics
        counts = summary.statistics.channel_message_counts
        return {
            "counts": {summary.channels[channel].topic: count for channel, count in counts.items()},
            "compressions": [index.compression for index in summary.chunk_indexes],
            "metadata": {record.name: record.metadata for record in reader.iter_metadata()},
            "messages": [decode(*found) for found in reader.iter_messages()],
        }


if __name__ == "__main__":
    json.dump(read(sys.argv[1]), sys.stdout)
