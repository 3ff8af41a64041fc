"""Rejects a request that is malformed or too large. An oversized tool result would otherwise be billed."""

import json
from collections.abc import AsyncIterator

from .._internal.json_types import Json
from ..errors import RequestRejectedError
from ..runs.log import text_of

MAX_REQUEST_BYTES = 8_000_000
MAX_MESSAGE_CHARACTERS = 500_000  # about 125,000 tokens, the whole context of many hosted models


async def read_request(stream: AsyncIterator[bytes]) -> Json:
    chunks, total_bytes = [], 0
    async for chunk in stream:  # drain it, or the client gets a connection error instead of the 413
        total_bytes += len(chunk)
        if total_bytes <= MAX_REQUEST_BYTES:
            chunks.append(chunk)
    if total_bytes > MAX_REQUEST_BYTES:
        raise RequestRejectedError(
            f"The request is {total_bytes:,} bytes, and the limit is {MAX_REQUEST_BYTES:,}. Shorten the conversation, "
            "or have your tools return less.",
            413,
        )
    try:
        body: Json = json.loads(b"".join(chunks))
        json.dumps(body, ensure_ascii=False, allow_nan=False).encode()  # Python parses more than a provider accepts
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        raise RequestRejectedError(
            f"The request has a lone surrogate, {character!a}, which is not text. Decode your data as UTF-8."
        ) from None
    except (ValueError, RecursionError) as error:
        raise RequestRejectedError(f"The request is not valid JSON: {error}") from None
    try:
        largest_message = max(body["messages"], key=lambda message: len(text_of(message)))
    except AttributeError, LookupError, TypeError, ValueError:
        raise RequestRejectedError('The request needs "messages": a list of objects with a role and content.') from None
    if (length := len(text_of(largest_message))) > MAX_MESSAGE_CHARACTERS:
        raise RequestRejectedError(
            f"A message or tool result is {length:,} characters long, and the limit is {MAX_MESSAGE_CHARACTERS:,}. "
            "Shorten it, or have the tool return less.",
            413,
        )
    return body
