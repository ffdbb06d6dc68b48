"""How a tool is declared.

A tool is one struct. Its class name gives the tool's name, its docstring the description and
its fields the arguments; schema, validation and documentation all derive from that.
"""

import importlib
import inspect
import pkgutil
import re
from functools import cache
from types import ModuleType
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct

from motion_broker.base.home import Home
from motion_broker.tools.replies import Receipt, Reply, json_reply

Label = Annotated[str, Meta(min_length=1, max_length=200)]
SceneId = Annotated[str, Meta(pattern="^[0-9a-f]{32}$")]

DEFAULT_TIMEOUT_S = 30.0
LONGEST_TIMEOUT_S = 3600
RETRY_ADVICE = " If outcome_unknown, call get_outcome; do not redo it."


class Tool(Struct, kw_only=True, forbid_unknown_fields=True):
    title: ClassVar[str]
    writes: ClassVar[bool] = False
    destructive: ClassVar[bool] = False
    """Whether it can overwrite or remove what was there."""
    intrusive: ClassVar[bool] = False
    """A read that, with some arguments, changes the artist's state, such as their Undo history.

    A read-only server passes its handler `read_only`, and the handler must then refuse those.
    """
    idempotent: ClassVar[bool] = True
    open_world: ClassVar[bool] = False


class HostTool(Tool, kw_only=True):
    """A tool that runs inside an app, in the host-side handler of the same name."""

    host: Label | None = None
    scene_id: SceneId | None = None
    agent: Label | None = None
    timeout_s: Annotated[float, Meta(gt=0, le=LONGEST_TIMEOUT_S)] | None = None

    def names_scene(self) -> bool:
        """Whether the tool's own arguments say which scene is meant."""
        return False

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        """What the handler gets. `arguments` are the tool's own, with defaults and without None.

        It runs in a worker thread, so it may touch the disk.
        Raise Refusal here to turn a call down. A retry is matched on `arguments`, not on this.
        """
        return arguments

    async def present(self, result: dict[str, Any], receipt: Receipt) -> Reply:
        """The reply for a completed call. It runs on the event loop, so it must not block."""
        return json_reply({**receipt, **result})


class Read(HostTool):
    shows_scene: ClassVar[bool] = True
    """Whether an agent can tell from the reply which scene is open."""


class Write(HostTool, kw_only=True):
    writes = True
    destructive = True
    idempotent = False
    while_running: ClassVar[str] = "It is still running in the app."
    edit_kind: ClassVar[Literal["typed", "untyped"] | None] = None
    """For one that changes a scene's content. The host can undo a typed one."""
    switches_scene: ClassVar[bool] = False
    """Whether it puts another scene in place of the one that the agent is in."""
    only_saves: ClassVar[bool] = False
    """Whether it passes after a refused switch, which saving is often the way out of."""
    makes_files: ClassVar[bool] = False
    """Whether it saves, renders or exports. Its handler then gets `note`; see hosts/outputs.py.

    A blind retry of it runs again if the scene may have changed, and then also gets the first
    result as `earlier`, so that it can replace its own output.
    """
    unchanged_check: ClassVar[str | None] = None
    """A host-side read that takes `note` and `earlier`, and says if the scene is `unchanged`."""

    request_id: Label | None = None


SHARED_ARGUMENTS = frozenset(Write.__struct_fields__)


@cache
def name_of(tool: type[Tool]) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", tool.__name__).lower()


def description_of(tool: type[Tool]) -> str:
    text = " ".join(inspect.cleandoc(tool.__doc__ or "").split())
    return text + RETRY_ADVICE if issubclass(tool, Write) else text


def declared_in(package: ModuleType) -> list[type[Tool]]:
    """The tools of a package's modules, in a fixed order. A struct with a title is a tool."""
    found = []
    for _, name, _ in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
        for member in vars(importlib.import_module(name)).values():
            is_own = isinstance(member, type) and member.__module__ == name
            if is_own and issubclass(member, Tool) and "title" in vars(member):
                found.append(member)
    return found
