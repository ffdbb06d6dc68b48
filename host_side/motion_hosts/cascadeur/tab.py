"""One open scene, and all that the host remembers about it.

A Tab is made when `Tabs.refresh` first sees the scene. It lasts through Save As, and is dropped
when the artist closes the tab or opens a file into it. Its state goes with it:

    field      set by                            ends sooner when
    rigs       the first use of each character   that rig is changed or removed
    journal    the first edit or snapshot        never; its oldest records go at a limit
    spare_*    an undo that has to leave them    there are too many keys
    unposed    an undo within a shared pose      there are too many
    gate       a rollback that was not verified  the scene is restored, or accepted as it is
    posed      each edit that poses a character  never; a frame counts only while it has its key
    grips      each attach                       never; one counts only while its prop is in place
    swept_to   set_current_frame                 never; it counts only while the playhead is there
    redo_steps the app's log                     any new step is taken
    checksums  each open and save                never
    last_written a save or export, for a retry   the artist takes a step
    playback   play_animation                    the next run replaces it
    watch      each read and edit                never
    was_used   the first call that reaches it    never
    scratch    selfcheck_open                    never; the artist's Save As ends the whole Tab

The gate outlives its tab: it is also stored under the scene's path, and read back from there. The
journal outlives only a crash.
"""

import os
import uuid
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, NamedTuple

from .checksums import is_same_file, sha256_if_readable
from .failures import Refusal
from .motion.unposing import Unposed
from .playback_run import PlaybackRun
from .recording.capture import Capture
from .recording.journal import Journal
from .recording.recovery import Gate
from .rig.character import Character, Rigs, list_characters, rig_infos
from .seen.watch import Watch

_SCRATCH_FILES = ("scratch.casc", "copy.casc", "closed.casc")


@dataclass(frozen=True)
class Scratch:
    """Marks a tab that the self-check made, and so may edit and close."""

    earlier_front: "Tab | None"
    folder_name: str

    def covers(self, path: str) -> bool:
        """Saved under any other name, the tab is the artist's."""
        file = PurePath(path)
        return not path or (file.parent.name == self.folder_name and file.name in _SCRATCH_FILES)


class Grip(NamedTuple):
    """How a character holds a prop. `offset` and `turn` are in the role's axes at rest."""

    character_id: str
    role: str
    offset: Any
    turn: Any
    start: int
    end: int | None


@dataclass(eq=False)
class Tab:
    view: Any
    scene: Any
    path: str
    """As last announced; `view.get_path_name()` is the present one."""
    scene_id: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Our own, since Cascadeur gives a scene no id and reuses names."""

    rigs: Rigs = field(init=False)
    journal: Journal | None = None
    spare_keys: dict[tuple[str, int], list[Capture]] = field(default_factory=dict)
    """By track id and frame, the keys of undone edits that stayed, without the later work."""
    spare_frames: dict[int, int] = field(default_factory=dict)
    """By the length that an undone edit gave the clip, the one that later work kept it from."""
    unposed: dict[tuple[str, int], list[Unposed]] = field(default_factory=dict)
    """By a character's layout and a frame, the undos that left another part's work there."""
    gate: Gate | None = None
    posed: dict[str, set[int]] = field(default_factory=dict)
    """By track id, the frames at which a caller has set a pose."""
    grips: dict[str, Grip] = field(default_factory=dict)
    """By the prop's id."""
    swept_to: int | None = None
    """Where we last put the playhead, which brought every frame up to there up to date."""
    redo_steps: int = 0
    """How many the artist could lose, as far as the app's log tells."""
    checksums: dict[str, str | None] = field(default_factory=dict)
    """Of each file that the tab has belonged to, as the tab last read or wrote it."""
    last_written: tuple[str, str | None] | None = None
    """The note of a save or export that may be retried, and the scene's fingerprint after it."""
    playback: PlaybackRun | None = None
    watch: Watch = field(default_factory=Watch)
    was_used: bool = False
    is_saving: bool = False
    """During a save of ours, which takes the file's checksum itself."""
    scratch: Scratch | None = None
    _file_stamp: tuple[str, int] | None = None

    def __post_init__(self) -> None:
        self.rigs = Rigs(self.scene)
        self.remember_file(self.path)

    @property
    def name(self) -> str:
        return str(self.view.name())

    def shows(self, path: str) -> bool:
        return is_same_file(self.view.get_path_name(), path)

    def remember_file(self, path: str) -> None:
        if path:
            self.checksums[path], self._file_stamp = sha256_if_readable(path), _stamp_of(path)

    def note_saved(self, path: str, sha256: str | None) -> None:
        self._file_stamp = _stamp_of(path)
        if self.journal is not None:
            self.journal.note_save(self.name, path, sha256)

    def look_for_save(self) -> None:
        """Without the app's events, a file that has been written passes for the artist's Save."""
        path = self.view.get_path_name()
        if path and _stamp_of(path) not in (None, self._file_stamp):
            self.note_saved(path, sha256_if_readable(path))

    def checksum_known_for(self, path: str) -> str | None:
        names = [self.view.get_path_name(), *self.checksums]
        return next((self.checksums.get(n) for n in names if is_same_file(n, path)), None)

    def character(self, character_id: str) -> Character:
        if found := self.rigs.find(character_id):
            return found
        known = (f"{c['display_name']} ({c['character_id']})" for c in list_characters(self.scene))
        raise Refusal(
            "CHARACTER_NOT_FOUND",
            f"{self.name} has no character with that character_id. Its characters are: "
            f"{', '.join(known) or 'none'}.",
        )

    def only_character(self, character_id: str | None) -> Character:
        """That character, or with no id the scene's only one."""
        if character_id is None and len(keys := list(rig_infos(self.scene))) == 1:
            character_id = keys[0]
        if character_id is not None:
            return self.character(character_id)
        if not keys:
            raise Refusal("CHARACTER_NOT_FOUND", f"{self.name} has no character with a rig.")
        known = (f"{c['display_name']} ({c['character_id']})" for c in list_characters(self.scene))
        message = f"{self.name} has several characters. Pass the character_id of one: "
        raise Refusal("AMBIGUOUS_CHARACTER", f"{message}{', '.join(known)}.")

    def drop_journal(self) -> None:
        """Deletes its files, and ends the tab's snapshots."""
        journal, self.journal = self.journal, None
        if journal is not None:
            journal.discard()


def _stamp_of(path: str) -> tuple[str, int] | None:
    try:
        return path, os.stat(path.encode()).st_mtime_ns
    except OSError:
        return None
