"""What a caller is told. Text and structured content are each complete on their own."""

from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from motion_broker.base.messages import RESULT_LIMIT, Answer, State

Receipt = dict[str, Any]
"""The fields that every completed call carries: its ids, host, scene and marks."""

_READ_BACK = "read_back_before_any_retry"
_CORRECT = "inspect_error_and_correct_preconditions"
_ACTIONS = {
    State.NOT_STARTED: (_CORRECT, "Nothing was changed."),
    State.READ_FAILED: (_CORRECT, "The scene was not changed; the read can be repeated."),
    State.COMPLETED: (_READ_BACK, "Read the scene before you edit again."),
    State.UNKNOWN: (_READ_BACK, "The edit may have run. Do not redo it."),
    State.FAILED: (_READ_BACK, "Edits made before the failure stay; read the scene first."),
    State.ROLLED_BACK: (
        "inspect_failure_and_correct_input_before_retry",
        "The scene was verified to be as it was before.",
    ),
    State.RECOVERY_REQUIRED: (
        "stop_writes_and_recover_preserved_scene",
        "The scene may be partly changed. Stop writing to it and recover it first.",
    ),
}


class Image(Struct):
    path: Path
    data: bytes
    mime_type: str


class Reply(Struct):
    blocks: list[str | Image]
    structured: dict[str, Any] | None = None
    is_error: bool = False


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def json_reply(value: dict[str, Any]) -> Reply:
    return Reply([to_json(value)], value)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… [cut {len(text) - limit} characters]"


def describe_error(tool: str, request_id: str | None, answer: Answer) -> dict[str, Any]:
    """The constant fields are part of the error shape that a replaced bridge's callers rely on."""
    assert answer.error is not None
    by_host = answer.launch is not None
    action = _ACTIONS[answer.state][0]
    phase = "host_validation" if by_host else "client_validation"
    if answer.error.code == "BRIDGE_UNAVAILABLE":
        action, phase = "start_matching_host", "client_session"
    elif answer.state is not State.NOT_STARTED or answer.error.code == "BRIDGE_TIMEOUT":
        phase = "host_dispatch" if by_host else "client_response"
    verified = {State.ROLLED_BACK: True, State.RECOVERY_REQUIRED: False}
    return {
        "execution_state": answer.state.value,
        "code": answer.error.code,
        "message": shorten(answer.error.message, RESULT_LIMIT),
        "request_id": request_id,
        "recommended_action": action,
        "automatic_retry_allowed": False,
        "operation": tool,
        "phase": phase,
        "evidence": "explicit_host_state" if by_host else "phase_boundary",
        "rollback_verified": verified.get(answer.state),
        "recovery_snapshot_id": None,
        "session_id": answer.launch,
        "cleanup_failed": False,
        "schema_version": 1,
        **answer.error.details,
    }


def failure_reply(tool: str, answer: Answer, receipt: Receipt) -> Reply:
    request_id = receipt.get("request_id")
    marks = {name: True for name in ("replayed", "simulated") if receipt.get(name)}
    error = describe_error(tool, request_id, answer) | marks
    facts = [f"execution_state: {answer.state}"]
    if request_id is not None:
        facts.append(f"request_id: {request_id}")
    text = (
        f"{error['code']}: {error['message']}\n"
        f"[{'; '.join([*facts, *marks])}] {_ACTIONS[answer.state][1]}"
    )
    if note := receipt.get("replay_note"):
        text, error = f"{text} {note}", error | {"replay_note": note}
    return Reply([text], {"error": error, **marks}, is_error=True)
