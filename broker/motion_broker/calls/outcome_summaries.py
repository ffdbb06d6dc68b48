"""A ledger record, as get_outcome shows it."""

from bisect import bisect_right
from datetime import UTC, datetime
from typing import Any

from motion_broker.base.messages import RESULT_LIMIT, Answer, State
from motion_broker.ledger.records import WriteRecord
from motion_broker.tools.replies import describe_error, shorten, to_json

_CUT_MARKS = 300
"""What a host may add to a result that it has cut to the limit."""


def summarise_outcome(write: WriteRecord, answer: Answer | None) -> dict[str, Any]:
    """Who changed what. `answer` may be newer than the record."""
    state = answer.state if answer else State.UNKNOWN
    summary = {
        "request_id": write.request_id,
        "tool": write.tool,
        "host": write.host,
        "agent": write.agent,
        "execution_state": state.value,
        "settled": state is not State.UNKNOWN,
        "scene_id": (answer and answer.scene_id) or write.scene_id,
        "sent_at": datetime.fromtimestamp(write.sent_at, UTC).isoformat(timespec="milliseconds"),
        "arguments": write.arguments,
    }
    if answer and answer.simulated:
        summary["simulated"] = True
    if answer and answer.error:
        summary["code"] = answer.error.code
        if state is State.UNKNOWN:
            summary["reason"] = answer.error.message
    return summary


def describe_outcome(write: WriteRecord, answer: Answer | None) -> dict[str, Any]:
    """The summary, with the result or the error."""
    outcome = summarise_outcome(write, answer)
    if answer is None:
        outcome["next_step"] = "It has not answered yet. Call get_outcome again with wait_s."
    elif answer.error is None:
        outcome["result"] = _fitted(answer.result)
    else:
        outcome["error"] = describe_error(write.tool, write.request_id, answer)
    return outcome


def _fitted(result: dict[str, Any]) -> dict[str, Any]:
    """A text that fitted its tool's plain reply can be six times as long inside JSON."""
    texts = [name for name, value in result.items() if isinstance(value, str)]
    if not texts or len(to_json(result)) <= RESULT_LIMIT + _CUT_MARKS:
        return result
    name = max(texts, key=lambda name: len(result[name]))
    text, room = result[name], RESULT_LIMIT - len(to_json(result | {name: ""}))
    kept = bisect_right(range(1, len(text)), room, key=lambda end: len(to_json(text[:end])))
    return result | {name: shorten(text, kept)}
