"""What an adapter gives `install-host`, `uninstall-host`, `doctor`, `setup` and `bundle`."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from motion_broker.apps import App, installed_apps, optional_part
from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.install.plan import Plan

if TYPE_CHECKING:  # It brings in the whole broker, which `--help` has no use for.
    from motion_broker.install.checkup import Checkup


@dataclass(frozen=True)
class Option:
    """A command-line option that takes one value. Giving it selects its app."""

    name: str
    metavar: str
    help: str
    doctor_only: bool = False


@dataclass(frozen=True)
class BundleSetting:
    variable: str
    """The environment variable through which the value reaches the server."""
    declaration: Mapping[str, Any]
    """Its entry in the manifest's `user_config`."""


class Maintenance(ABC):
    options: ClassVar[Sequence[Option]] = ()
    examples: ClassVar[Mapping[str, Sequence[str]]] = {}
    """Arguments to show in a command's help, by command."""
    variables: ClassVar[Sequence[str]] = ()
    """Environment variables that `setup` copies into a client's config, when they are set."""
    bundle_settings: ClassVar[Mapping[str, BundleSetting]] = {}

    def __init__(self, app: App, given: Mapping[str, str]) -> None:
        """`given` holds those of its options that the user gave, by name."""
        self.app = app
        self.given = given

    @abstractmethod
    def is_on_this_machine(self) -> bool:
        """Whether the app has left its folders in a usual place."""

    @abstractmethod
    def plan_installation(self) -> Plan: ...

    @abstractmethod
    def plan_removal(self) -> Plan: ...

    @abstractmethod
    async def examine(self, checkup: "Checkup") -> None:
        """This app's part of `doctor`."""


def maintained_apps(only: str | None = None) -> list[tuple[type[App], type[Maintenance]]]:
    return [
        (app, kind)
        for app in installed_apps(only)
        if (kind := optional_part("maintenance", app.name))
    ]


def select_apps(named: str | None, options: Mapping[str, Any]) -> tuple[list[Maintenance], bool]:
    """The apps, and whether the user chose them, by name or by giving one of their options."""
    every, chosen = [], []
    for app, kind in maintained_apps():
        names = (option.name for option in kind.options)
        given = {name: options[name] for name in names if options.get(name) is not None}
        if given and named not in (None, app.name):
            message = f"--{min(given)} is for {app.name}, not {named}. Leave one of them out."
            raise Refusal("INVALID_PARAMS", message)
        every.append((app, kind, given))
        if given or app.name == named:
            chosen.append((app, kind, given))
    opened = [kind(app(Home(), os.environ), given) for app, kind, given in chosen or every]
    return opened, bool(chosen)
