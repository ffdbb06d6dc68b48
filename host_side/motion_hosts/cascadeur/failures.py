"""The exceptions that end a request early."""

from typing import Any, Literal

State = Literal[
    "completed",
    "not_started",
    "read_failed",
    "rolled_back",
    "failed",
    "recovery_required",
    "outcome_unknown",
]
"""The execution states of docs/outcomes.md."""


class Failure(Exception):
    """Ends a request with a known execution state."""

    def __init__(self, state: State, code: str, message: str, **details: Any) -> None:
        super().__init__(f"{code}: {message}")
        self.state = state
        self.code = code
        self.message = message
        self.details = details

    def as_answer(self) -> dict[str, Any]:
        error = {"code": self.code, "message": self.message, "details": self.details}
        return {"state": self.state, "error": error}


class Refusal(Failure):
    """The Failure before anything has changed. The message names the cause and the next step."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__("not_started", code, message, **details)


class Mismatch(Exception):
    """An edit did not come out as planned. `Edit` rolls back, and only then knows the state."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message
