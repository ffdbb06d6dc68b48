"""Failures whose effect on the scene is known."""

from typing import Any


class Failure(Exception):
    def __init__(self, state: str, code: str, message: str, **details: Any) -> None:
        super().__init__(f"{code}: {message}")
        self.state = state
        self.code = code
        self.message = message
        self.details = details

    def as_answer(self) -> dict[str, Any]:
        error = {"code": self.code, "message": self.message, "details": self.details}
        return {"state": self.state, "error": error}


class Refusal(Failure):
    """Raised before anything has changed. The message names the cause and the next step."""

    def __init__(self, code: str, message: str, **details: Any) -> None:
        super().__init__("not_started", code, message, **details)
