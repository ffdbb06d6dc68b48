"""Files that we put in an app's folders, with a receipt that tells them from anyone else's."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from motion_broker.base.errors import Refusal
from motion_broker.install.plan import Change, missing_folders, read

MATCH = "MANAGED_HOOK_MATCH"
OUTDATED = "MANAGED_HOOK_OUTDATED"
FOREIGN = "EXISTING_UNMANAGED_OR_MODIFIED_HOOK"
ABSENT = "NOT_INSTALLED"


class _Receipt(Struct):
    """Paths are relative to the copy's root."""

    digests: dict[str, str] = {}
    made_folders: list[str] = []


class Copy:
    def __init__(self, root: Path, files: Mapping[str, bytes], receipt: str) -> None:
        self.root = root
        self._wanted = files
        self._receipt_path = root / receipt
        self._receipt_content = read(self._receipt_path)
        try:
            self._receipt = msgspec.json.decode(self._receipt_content or b"", type=_Receipt)
        except ValueError:
            self._receipt = _Receipt()
        self.names = sorted({*files, *self._receipt.digests})
        self._found = {name: read(root / name) for name in self.names}

    def status(self) -> str:
        if self._foreign():
            return FOREIGN
        if all(content is None for content in self._found.values()):
            return ABSENT
        return OUTDATED if self._changes_towards(self._wanted) else MATCH

    def installation(self) -> list[Change]:
        changes = self._changes_towards(self._wanted)
        paths = [self._receipt_path, *(change.path for change in changes)]
        new = {folder for path in paths for folder in missing_folders(path)}
        made = {Path(os.path.relpath(folder, self.root)).as_posix() for folder in new}
        receipt = _Receipt(
            {name: _digest(content) for name, content in sorted(self._wanted.items())},
            sorted({*made, *self._receipt.made_folders}),
        )
        # The receipt goes last: until then, a new file is known by its content.
        return changes + self._receipt_change(msgspec.json.format(msgspec.json.encode(receipt)))

    def removal(self) -> list[Change]:
        return self._changes_towards({}) + self._receipt_change(None)

    def made_folders(self) -> list[Path]:
        return [Path(os.path.normpath(self.root / name)) for name in self._receipt.made_folders]

    def _changes_towards(self, files: Mapping[str, bytes]) -> list[Change]:
        if foreign := self._foreign():
            raise conflict(foreign[0])
        return [
            Change(self.root / name, content, files.get(name))
            for name, content in self._found.items()
            if content != files.get(name)
        ]

    def _receipt_change(self, content: bytes | None) -> list[Change]:
        if content == self._receipt_content:
            return []
        return [Change(self._receipt_path, self._receipt_content, content)]

    def _foreign(self) -> list[Path]:
        return [
            self.root / name
            for name, content in self._found.items()
            if content not in (None, self._wanted.get(name))
            and _digest(content or b"") != self._receipt.digests.get(name)
        ]


def conflict(path: Path) -> Refusal:
    return Refusal(
        "HOOK_CONFLICT",
        f"{path} is not a file that motion-broker wrote, or it has been edited since. Nothing was "
        "changed. Move it out of that folder, then try again.",
        path=str(path),
    )


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
