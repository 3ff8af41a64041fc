"""AWS's binary event stream, in which `invoke_agent` replies. botocore decodes it, but has no encoder."""

import json
from struct import pack
from zlib import crc32

from .._internal.json_types import Json

STRING_HEADER_TYPE = 7


def encode_event(event_type: str, payload: Json) -> bytes:
    return _encode_frame({":message-type": "event", ":event-type": event_type}, payload)


def encode_exception(error_type: str, message: str) -> bytes:
    return _encode_frame({":message-type": "exception", ":exception-type": error_type}, {"message": message})


def _encode_frame(headers: dict[str, str], payload: Json) -> bytes:
    header_bytes = b"".join(
        pack("B", len(name)) + name.encode() + pack(">BH", STRING_HEADER_TYPE, len(value)) + value.encode()
        for name, value in headers.items()
    )
    body = json.dumps(payload).encode()
    lengths = pack(">II", len(header_bytes) + len(body) + 16, len(header_bytes))
    message = lengths + pack(">I", crc32(lengths)) + header_bytes + body
    return message + pack(">I", crc32(message))
