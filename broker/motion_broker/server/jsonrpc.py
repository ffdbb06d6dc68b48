"""Lines of JSON-RPC: what the client sent, and what it is sent."""

import json
import re
from contextlib import suppress
from typing import Any

import anyio.to_thread
import msgspec
from mcp_types import INVALID_REQUEST, PARSE_ERROR
from msgspec import Struct

RequestId = int | str

_LONG_LINE = 128 * 1024
_DEEPEST = 100
_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[][{}]')


class Message(Struct):
    """A request, or without an id a notification."""

    method: str
    id: RequestId | None = None
    params: dict[str, Any] | None = None


class ProtocolError(Exception):
    """A request that is answered with a JSON-RPC error."""

    def __init__(self, to: RequestId | None, code: int, message: str, data: Any = None) -> None:
        super().__init__(message)
        error = {"code": code, "message": message} | ({} if data is None else {"data": data})
        self.line = encode(id=to, error=error)


def encode(**fields: Any) -> bytes:
    return msgspec.json.encode({"jsonrpc": "2.0", **fields})


async def decode(line: bytes) -> Message | None:
    """None for a line that asks for nothing. Raises ProtocolError for a spoilt request."""
    if len(line) < _LONG_LINE:
        return _decode(line)
    # The decoder lets other threads run only while it is in Python code, such as this hook.
    return await anyio.to_thread.run_sync(_decode, line, lambda fields: fields)


def _decode(line: bytes, object_hook: Any = None) -> Message | None:
    try:
        fields = _parse(line.decode(errors="replace"), object_hook)
    except json.JSONDecodeError:
        return None
    if not isinstance(fields, dict) or "method" not in fields:
        return None
    try:
        msgspec.json.encode(fields)  # Half a surrogate pair could be neither stored nor sent back.
        message = msgspec.convert(fields, Message)
    except msgspec.ValidationError as error:
        code, problem = INVALID_REQUEST, f"Invalid request: {error}"
    except (ValueError, RecursionError) as error:
        code, problem = PARSE_ERROR, f"Parse error: {error}"
    else:
        # Some clients give a notification a null id.
        is_notification = "id" not in fields or message.method.startswith("notifications/")
        if fields.get("jsonrpc") == "2.0" and (message.id is not None or is_notification):
            return message
        code, problem = INVALID_REQUEST, 'Invalid request: it needs an id and "jsonrpc": "2.0"'
    if "id" not in fields:
        return None
    raise ProtocolError(_usable_id(fields["id"]), code, problem)


def _parse(text: str, object_hook: Any) -> Any:
    """Takes NaN, huge numbers and any depth, so that a tool can refuse them under the call's id."""
    try:
        return json.loads(text, object_hook=object_hook)
    except json.JSONDecodeError:
        raise
    except (ValueError, RecursionError):
        return json.loads(_shallow(text), parse_int=lambda n: int(n) if len(n) < 99 else float(n))


def _shallow(text: str) -> str:
    """Without what lies deeper than any tool allows."""
    kept, since, depth = [], 0, 0
    for token in _STRING_OR_BRACKET.finditer(text):
        if token[0] in "[{" and (depth := depth + 1) == _DEEPEST:
            kept.append(f"{text[since : token.start()]}0")
            since = len(text)
        elif token[0] in "]}" and (depth := depth - 1) == _DEEPEST - 1:
            since = token.end()
    return "".join(kept) + text[since:]


def _usable_id(given: object) -> RequestId | None:
    with suppress(ValueError, RecursionError, msgspec.ValidationError):
        usable: RequestId = msgspec.json.decode(msgspec.json.encode(given), type=RequestId)
        return usable
    return None
