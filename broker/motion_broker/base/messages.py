"""What the broker and a host write to each other. docs/mailbox.md defines the format."""

from enum import StrEnum
from typing import Any, Self

from msgspec import Struct

from motion_broker.base.errors import Failure

FORMAT = 1

TEXT_LIMIT = 24_000
"""Characters in a reply; some clients cut or refuse more."""
RESULT_LIMIT = TEXT_LIMIT - 2_000
"""What that leaves for a tool's own result, in the broker or in a host."""


class State(StrEnum):
    """What a caller may believe about a request."""

    COMPLETED = "completed"
    NOT_STARTED = "not_started"
    READ_FAILED = "read_failed"
    FAILED = "failed"
    ROLLED_BACK = "rolled_back"
    RECOVERY_REQUIRED = "recovery_required"
    UNKNOWN = "outcome_unknown"


class Scene(Struct):
    scene_id: str
    name: str
    path: str
    active: bool


class Focus(Struct, frozen=True):
    """A scene, and the part of it that calls act on unless they name another."""

    scene_id: str
    part: str | None = None


class Descriptor(Struct):
    """A host's announcement of itself."""

    launch: str | None
    route: str
    scenes: list[Scene]
    simulated: bool = False
    build: str | None = None
    beat_ms: float = 0
    notes: dict[str, Any] = {}
    """Whatever else the app's adapter needs."""


class Request(Struct, omit_defaults=True, kw_only=True):
    tool: str
    args: dict[str, Any]
    deadline_ms: int
    build: str
    result_limit: int
    agent: str = ""
    viewer: str | None = None
    request_id: str | None = None
    unheard: str | None = None
    launch: str | None = None
    scene_id: str | None = None
    expect: Focus | None = None
    whole_scene: bool = False


class ErrorInfo(Struct, omit_defaults=True):
    """The `error` of an answer."""

    code: str
    message: str
    details: dict[str, Any] = {}


class Answer(Struct, omit_defaults=True):
    """How a request ended. One with no `launch` was decided by the broker, not by a host."""

    state: State
    result: dict[str, Any] = {}
    error: ErrorInfo | None = None
    launch: str | None = None
    scene_id: str | None = None
    focus: Focus | None = None
    simulated: bool = False
    started_ms: float = 0
    host_ms: float = 0

    def __post_init__(self) -> None:
        if self.error is None and self.state is not State.COMPLETED:
            raise ValueError("every answer but a completed one carries an error")

    @classmethod
    def of(cls, failure: Failure) -> Self:
        error = ErrorInfo(failure.code, failure.message, failure.details)
        return cls(State(failure.state), error=error)
