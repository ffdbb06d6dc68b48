"""The two ways to make Cascadeur start our host code, and the files that each one needs."""

import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from motion_broker.base.errors import Refusal
from motion_broker.base.home import HOME_VARIABLE, Home
from motion_broker.install import copies
from motion_broker.install.places import data_folder
from motion_broker.install.plan import Change, Plan
from motion_broker.install.settings import SettingsFile, Table, table_in
from motion_cascadeur.link import SOURCES

_PACKAGES = SOURCES.parents[1]
OWN_SOURCE = _PACKAGES.parent if _PACKAGES.name == "host_side" else _PACKAGES
"""The checkout, or the folder of installed packages, that this code came from."""

_HOST = "motion_broker_host"
_EVENTS = "motion_broker_events"
_APP_EVENTS = "events"
_USER_FOLDER = "cascadeur-host"
_SCRIPTS = "resources/scripts/python"
_STARTUP = "events/application_started/motion_broker_startup.py"
_LARGEST_HOOK = 65_536
# Cascadeur was never seen to send application_started to a user's package, so ours takes them all.
_EARLY_EVENTS = ("application_started", "scene_activated", "scene_created", "scene_opened")

_STARTER = '''\
"""Starts motion-broker's host code. `motion-broker uninstall-host cascadeur` removes this file."""

import importlib.util
from pathlib import Path

HOME = {home!a}


def run(scene=None):
    path = Path(__file__).parents[2] / "{host}" / "hook.py"
    spec = importlib.util.spec_from_file_location("motion_broker_hook", path)
    hook = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(hook)
    hook.run(scene, HOME, Path(__file__).parent.name)
'''


class Hook:
    """A copy of the host code, and the event scripts that start it."""

    def __init__(
        self,
        path: Path,
        root: Path,
        files: Mapping[str, bytes],
        source: Path,
        settings: SettingsFile,
    ) -> None:
        self.path = path
        self._settings = settings
        self._fields: dict[str, Any] = {"source": str(source)}
        code = host_code_in(source)
        host = {
            f"{_HOST}/{each.relative_to(code).as_posix()}": each.read_bytes()
            for each in code.rglob("*.py")
        }
        self._copy = copies.Copy(root, {**host, **files}, f"{_HOST}/receipt.json")

    def status(self) -> str:
        return copies.FOREIGN if self._foreign_modules() else self._copy.status()

    def events_fault(self) -> str | None:
        """What is wrong with the user's list of event packages, which plug-ins rewrite."""
        wanted = self._settings.values(self._list_events)
        if wanted == self._settings.values():
            return None
        listed = json.dumps(wanted["Python"]["Events"])
        return f"`Python.Events` in {self._settings.path} should be {listed}."

    def installation(self) -> Plan:
        if foreign := self._foreign_modules():
            raise copies.conflict(foreign[0])
        fields = self._fields | {"replaces_old_code": self._copy.status() == copies.OUTDATED}
        next_step = "Start Cascadeur, or restart it."
        return Plan(self.path, self._copy.installation(), next_step, fields=fields)

    def removal(self) -> Plan:
        return Plan(
            self.path,
            self._copy.removal(),
            "Restart Cascadeur, if it is open.",
            removes=True,
            folders_to_remove=self._copy.made_folders(),
            fields=self._fields,
        )

    def _list_events(self, settings: Table) -> None:
        """A user's list may replace the default, so one without the app's package silences it."""
        python = settings.get("Python")
        if isinstance(python, dict) and python.get("Events") is not None:
            others = (name for name in _list_in(python, "Events") if name != _APP_EVENTS)
            python["Events"] = [_APP_EVENTS, *others]

    def _foreign_modules(self) -> list[Path]:
        """The host's version is a digest of all its .py files, so one more would stop writes."""
        ours = {self._copy.root / name for name in self._copy.names}
        return sorted(set((self._copy.root / _HOST).rglob("*.py")) - ours)


class StartupHook(Hook):
    """In Cascadeur's program folder, for all its users."""

    def __init__(
        self, folder: Path, user_folder: Path, home: Home, environ: Mapping[str, str], source: Path
    ) -> None:
        if folder.suffix == ".app":
            folder = folder / "Contents" / "MacOS"
        if not _is_program_folder(folder):
            raise Refusal(
                "INVALID_CASCADEUR_LAYOUT",
                f"{folder} is not Cascadeur's program folder. Pass the one that holds the "
                f"Cascadeur program and {_SCRIPTS}/events/application_started.",
            )
        path = folder / _SCRIPTS / _STARTUP
        if path.is_file() and path.stat().st_size > _LARGEST_HOOK:
            raise Refusal(
                "HOOK_TOO_LARGE", f"{path} is too large to be ours. Move it away, then try again."
            )
        settings = SettingsFile(
            user_folder / "settings.json", home, f'Put "{_APP_EVENTS}" first in `Python.Events`.'
        )
        files = {_STARTUP: _starter(home, environ)}
        super().__init__(path, folder / _SCRIPTS, files, source, settings)

    def installation(self) -> Plan:
        plan = super().installation()
        with suppress(Refusal):  # The hook is for other users too. `doctor` names such settings.
            plan.changes += self._settings.changes(self._list_events, in_place=True)
        return plan


class UserHook(Hook):
    """An events package that the user's settings.json names, which needs no admin rights.

    The Store build of Claude Desktop hides the files that its servers create under AppData from
    other programs. So the package lives in our home, and settings.json is written in place.
    """

    def __init__(self, folder: Path, home: Home, environ: Mapping[str, str], source: Path) -> None:
        files = {f"{_EVENTS}/__init__.py": b""}
        for event in _EARLY_EVENTS:
            files[f"{_EVENTS}/{event}/__init__.py"] = b""
            files[f"{_EVENTS}/{event}/start.py"] = _starter(home, environ)
        root = home.root / _USER_FOLDER
        self._home, self._entry = home, root.as_posix()
        settings = SettingsFile(
            folder / "settings.json",
            home,
            f'Correct it and try again. The hook needs "Path": ["{self._entry}"] and "Events": '
            f'["{_APP_EVENTS}", "{_EVENTS}"] under "Python", beside what those lists already hold.',
        )
        super().__init__(settings.path, root, files, source, settings)

    def status(self) -> str:
        values, status = self._settings.values(), super().status()
        if status == copies.FOREIGN:
            return status
        if values == self._settings.values(_unregister):
            return copies.ABSENT
        is_registered = values == self._settings.values(self._register)
        return copies.MATCH if is_registered and status == copies.MATCH else copies.OUTDATED

    def installation(self) -> Plan:
        if self._settings.content is None:
            raise Refusal(
                "APP_NOT_FOUND",
                f"Cascadeur's settings are not at {self.path}. Start Cascadeur once and quit it, "
                "then try again. If they are elsewhere, pass their folder as --cascadeur-user-dir.",
            )
        plan = super().installation()
        plan.prepare = self._home.prepare  # Nobody else may write what Cascadeur will run.
        plan.changes += self._settings.changes(self._register, in_place=True)
        return plan

    def removal(self) -> Plan:
        plan = super().removal()
        # The settings go first, so that they never name a package that is gone.
        plan.changes[:0] = self._restoration() or self._settings.changes(_unregister, in_place=True)
        return plan

    def _restoration(self) -> list[Change]:
        """Back to the very bytes, if ours is the only change since a backup."""
        values = self._settings.values()
        for backup in self._settings.backups():
            with suppress(Refusal):
                predates_us = backup.values() == backup.values(_unregister)
                if predates_us and backup.values(self._register) == values:
                    return [
                        Change(self.path, self._settings.content, backup.content, in_place=True),
                        Change(backup.path, backup.content, None),
                    ]
        return []

    def _register(self, settings: Table) -> None:
        python = table_in(settings, "Python")
        paths = _list_in(python, "Path")
        if [path for path in paths if _is_ours(path)] != [self._entry]:
            python["Path"] = [*(path for path in paths if not _is_ours(path)), self._entry]
        self._list_events(settings)

    def _list_events(self, settings: Table) -> None:
        python = table_in(settings, "Python")
        if _EVENTS not in (events := _list_in(python, "Events")):
            python["Events"] = [*events, _EVENTS]
        super()._list_events(settings)


def _unregister(settings: Table) -> None:
    if settings.get("Python") is None:
        return
    python = table_in(settings, "Python")
    if paths := _list_in(python, "Path"):
        python["Path"] = [path for path in paths if not _is_ours(path)]
    if _EVENTS in (events := _list_in(python, "Events")):
        python["Events"] = [name for name in events if name != _EVENTS]
        if python["Events"] == [_APP_EVENTS]:
            del python["Events"]


def _list_in(python: Table, key: str) -> list[Any]:
    value = [] if python.get(key) is None else python[key]
    if not isinstance(value, list):
        raise ValueError(f"`Python.{key}` is not a list")
    return value


def _is_ours(path: object) -> bool:
    return isinstance(path, str) and PurePath(path).name == _USER_FOLDER


def _starter(home: Home, environ: Mapping[str, str]) -> bytes:
    # Without a chosen home, each user of a shared installation gets their own.
    chosen = str(home.root) if environ.get(HOME_VARIABLE) else None
    return _STARTER.format(home=chosen, host=_HOST).encode()


def _is_program_folder(folder: Path) -> bool:
    programs = (folder / name for name in ("cascadeur.exe", "cascadeur", "Cascadeur"))
    return any(map(Path.is_file, programs)) and (folder / _SCRIPTS / _STARTUP).parent.is_dir()


def host_code_in(source: Path) -> Path:
    """`source` is a checkout, or a folder of installed packages."""
    for packages in (source / "host_side", source):
        code = packages / "motion_hosts" / "cascadeur"
        if (code / "hook.py").is_file():
            return code
    raise Refusal(
        "INVALID_SOURCE",
        f"{source} does not hold motion-broker's host_side/motion_hosts/cascadeur. Leave --source "
        "out to use the code that came with this command.",
    )


def usual_user_folder() -> Path:
    return data_folder() / "Nekki Limited" / "Cascadeur"


def usual_program_folders(environ: Mapping[str, str]) -> list[Path]:
    """On Linux it is unpacked anywhere, so there is no usual place."""
    parents = filter(None, (environ.get("PROGRAMFILES"), environ.get("LOCALAPPDATA")))
    folders = [Path(parent, "Cascadeur") for parent in parents]
    if sys.platform == "darwin":
        folders = [Path("/Applications/Cascadeur.app/Contents/MacOS")]
    return list(filter(_is_program_folder, folders))
