"""What an adapter gives `selfcheck`, and what its checks work with."""

import json
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from motion_broker.apps import App
from motion_broker.base.errors import Failure
from motion_broker.calls.context import Call
from motion_broker.core import Broker
from motion_broker.tools.replies import Image

SCRATCH_PREFIX = "motion-broker-selfcheck-"

_TIMEOUT_S = 120
_HOST_IS_LOST = ("BRIDGE_TIMEOUT", "BRIDGE_UNAVAILABLE", "WRITE_OUTCOME_UNKNOWN")
_REASONS_TO_STOP = dict.fromkeys(_HOST_IS_LOST, "The app stopped answering.") | {
    "SCENE_MISMATCH": "The scratch scene is no longer open."
}


class Fact(NamedTuple):
    """Something about an app that is unconfirmed, or on which reports disagree."""

    question: str
    supported: tuple[object, ...] | None = None
    """The answers that our code is written for. None if any will do."""


class Skipped(Exception):
    """A check cannot run here. The message says why."""


class Stopped(Exception):
    """No further check may start. The message says why."""


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Failure("failed", "WRONG_RESULT", otherwise)


class Trial:
    """One host's checks. Every call names the scratch scene, so none can reach another."""

    def __init__(
        self,
        broker: Broker,
        host: str,
        folder: Path,
        say: Callable[[str], None],
        is_interrupted: Callable[[], bool],
    ) -> None:
        self.host = host
        self.folder = folder
        self.scene_id: str | None = None
        self.about: dict[str, Any] = {}
        self.checks: list[dict[str, Any]] = []
        self.answers: dict[str, object] = {}
        """By fact: what was observed, or the Skipped or Failure that stood in the way."""
        self.private: set[str] = set()
        """Names and paths of the user's, which must stay out of the report."""
        self._broker, self._say, self._is_interrupted = broker, say, is_interrupted
        self._agent = f"selfcheck-{uuid.uuid4().hex[:6]}"
        self._visited: set[str] = set()
        self._stopped_because: str | None = None

    async def call_as_given(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        """A tool's result, with its first text as `text` and any picture's file as `picture`."""
        with Call("selfcheck") as call:
            reply = await self._broker.call(tool, arguments, call)
            call.confirm_delivery()
        if reply.is_error:
            error = (reply.structured or {})["error"]
            self._stopped_because = _REASONS_TO_STOP.get(error["code"], self._stopped_because)
            raise Failure(error["execution_state"], error["code"], error["message"])
        texts = [block for block in reply.blocks if isinstance(block, str)]
        picture = next((block.path for block in reply.blocks if isinstance(block, Image)), None)
        return (reply.structured or json.loads(texts[-1])) | {"text": texts[0], "picture": picture}

    async def call(self, tool: str, /, **arguments: Any) -> dict[str, Any]:
        """As `call_as_given`, on this host and in the scratch scene."""
        target = {"host": self.host, "scene_id": self.scene_id}
        shared = target | {"agent": self._agent, "timeout_s": _TIMEOUT_S}
        result = await self.call_as_given(tool, **shared | arguments)
        if "scene_id" in result:  # A lease follows its holder into a scene that it opens.
            self._visited.add(result["scene_id"])
        return result

    async def must_fail(self, state: str, tool: str, /, **arguments: Any) -> str:
        """Gives the failure's code."""
        try:
            await self.call(tool, **arguments)
        except Failure as failure:
            actual = failure.state
            expect(actual == state, f"{tool} ended as {actual}, not {state}: {failure}")
            return failure.code
        message = f"{tool} completed, and should have ended as {state}."
        raise Failure("completed", "WRONG_RESULT", message)

    async def adopt(self, opened: dict[str, Any]) -> None:
        """Go on in this result's scene, which must be the scratch one, and keep others out."""
        self.scene_id = opened["scene_id"]
        await self.call_as_given(
            "lease_scene", scene_id=self.scene_id, agent=self._agent, ttl_s=_TIMEOUT_S
        )

    async def release(self) -> None:
        for scene_id in self._visited:
            with suppress(Failure):  # It expires by itself.
                await self.call_as_given("release_scene", scene_id=scene_id, agent=self._agent)

    async def survey(self) -> dict[str, Any]:
        """This host's entry in `list_hosts`."""
        hosts: list[dict[str, Any]] = (await self.call_as_given("list_hosts"))["hosts"]
        for host in hosts:
            self.private |= {scene[key] for scene in host["scenes"] for key in ("name", "path")}
            self.private |= {lease["agent"] for lease in host["leases"]}
        return next(host for host in hosts if host["name"] == self.host)

    @contextmanager
    def checking(self, name: str) -> Iterator[None]:
        """Records how the block ends. A failure ends only this check."""
        if self._is_interrupted():
            raise Stopped("It was interrupted.")
        if self._stopped_because:
            raise Stopped(self._stopped_because)
        self._say(f"{self.host}: {name}")
        began, outcome = time.perf_counter(), {"status": "passed"}
        try:
            yield
        except Skipped as reason:
            outcome = {"status": "skipped", "detail": str(reason)}
        except Failure as failure:
            outcome = {"status": "failed", "detail": str(failure)}
        # A real app may answer in a shape that no simulator does, which is itself a finding.
        except (LookupError, TypeError, ValueError, OSError) as error:
            outcome = {"status": "failed", "detail": f"{type(error).__name__}: {error}"}
        took_ms = round((time.perf_counter() - began) * 1000)
        self.checks.append({"name": name, **outcome, "ms": took_ms})

    def record(self, name: str, status: str, detail: str | None = None) -> None:
        self.checks.append(
            {"name": name, "status": status} | ({"detail": detail} if detail else {})
        )

    def note_probes(self, probed: Mapping[str, Mapping[str, Any]]) -> None:
        """Takes a host's answers, each with one of `observed`, `skipped` and `error`."""
        for name, answer in probed.items():
            if "error" in answer:
                self.answers[name] = Failure("failed", "PROBE_FAILED", answer["error"])
            elif "skipped" in answer:
                self.answers[name] = Skipped(answer["skipped"])
            else:
                self.answers[name] = answer["observed"]


class Selfcheck(ABC):
    facts: ClassVar[Mapping[str, Fact]] = {}
    never_probed: ClassVar[Mapping[str, str]] = {}
    """Other open questions about the app, each with the reason for leaving it alone."""
    sample_suffix: ClassVar[str | None] = None
    """The kind of file that its checks can take a copy of, if any."""

    def __init__(self, trial: Trial, app: App, sample: Path | None) -> None:
        self.trial, self.app, self.sample = trial, app, sample

    @staticmethod
    def with_probe_tools(app: App) -> App:
        """The app, with any tools that only its checks may call."""
        return app

    @abstractmethod
    async def enter(self) -> None:
        """Open a scratch scene and `adopt` it. Raises Refusal if that would put work at risk."""

    @abstractmethod
    async def examine(self) -> None:
        """Run the checks, each inside `trial.checking`."""

    @abstractmethod
    async def leave(self) -> None:
        """Put the app back, however far `enter` came. A Failure says what is left to do by hand."""

    def findings(self) -> list[dict[str, Any]]:
        unreached = Skipped("The check that probes it did not finish.")
        found = []
        for name, fact in self.facts.items():
            answer = self.trial.answers.get(name, unreached)
            finding: dict[str, Any] = {"status": "passed", "observed": answer}
            if isinstance(answer, Exception):
                status = "skipped" if isinstance(answer, Skipped) else "failed"
                finding = {"status": status, "detail": str(answer)}
            elif fact.supported is not None and answer not in fact.supported:
                supported = " or ".join(map(json.dumps, fact.supported))
                finding |= {"status": "failed", "detail": f"motion-broker needs {supported}."}
            found.append({"name": name, "question": fact.question, **finding})
        return found
