"""The levers that act."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ... import disk
from ..api.domain import move_playhead
from ..api.sections import Interpolation
from ..events import run_script
from ..geometry import to_euler, unit
from ..model import hierarchy, storage
from ..model.document import Attribute, Unit
from ..model.history import History
from ..model.interpolation import catch_up, regenerate
from ..model.rig import Rig
from ..model.sample import Content, prop_mode, sample_document, stand
from ..model.tracks import FIXED
from ..model.transaction import Transaction
from ..process import crash, gate
from ..studio import studio
from ..switches import set_switch
from ..tab import TOOL_OBJECT, Tab
from .gauges import Gauges
from .lookup import TabKey, find_attribute, find_node, find_tab, find_track


def _edit(tab: Tab, label: str, edit: Callable[[Transaction], object]) -> None:
    if not studio().transact(tab, label, edit, lever=True):
        raise RuntimeError(studio().messages[-1])


def _key_and_set(tab: Tab, attribute: Attribute, frame: int, value: Callable[[], Any]) -> None:
    track = find_track(tab.document, attribute.owner.id)
    # An artist has to go to a frame to edit it, and so never keys a stale pose.
    if frame in tab.document.stale.get(attribute.owner.unit, ()):
        regenerate(attribute.owner.unit, np.array([frame]))

    def change(transaction: Transaction) -> None:
        if frame not in track.sections:
            transaction.put_section(track, frame, track.sections[track.key_before(frame)])
        transaction.write(attribute, frame, value())
        transaction.run_update({attribute}, [frame])

    _edit(tab, "Artist's edit", change)


def _restructured(tab: Tab, changed: Unit) -> None:
    tab.document.allocate(changed)
    tab.history = History()


class Levers(Gauges):
    set_switch = staticmethod(set_switch)

    def edit(
        self,
        name: str = "Cube",
        frame: int = 0,
        offset: Sequence[float] = (1, 0, 0),
        tab: TabKey = None,
    ) -> None:
        """Key a plain object or a Point and move it, as one Undo step."""
        attribute = find_attribute(find_tab(tab).document, name, "global_position")
        _key_and_set(find_tab(tab), attribute, frame, lambda: attribute.read(frame) + offset)

    def set_value(self, name: str, frame: int, data: str, value: Any, tab: TabKey = None) -> None:
        """Key any channel or setting. A rotation is three Euler angles, or w, x, y and z."""
        attribute, numbers = (
            find_attribute(find_tab(tab).document, name, data),
            np.array(value, float),
        )
        if attribute.kind == "angles" and numbers.size == 4:
            numbers = to_euler(unit(numbers))
        if numbers.size != (size := attribute.read(frame).size):
            raise ValueError(f"{data} takes {size} numbers, not {numbers.size}")
        _key_and_set(find_tab(tab), attribute, frame, numbers.ravel)

    def set_frame(self, frame: int, tab: TabKey = None) -> None:
        move_playhead(find_tab(tab), frame)

    def select(self, *names: str, tab: TabKey = None, tool_object: bool = False) -> None:
        keys = [find_node(find_tab(tab).document, name).id for name in names] + [
            TOOL_OBJECT
        ] * tool_object
        find_tab(tab).change("Select", "selection", tuple(keys))

    def select_frames(self, tracks: list[str], first: int, last: int, tab: TabKey = None) -> None:
        keys = tuple(find_track(find_tab(tab).document, track).id for track in tracks)
        find_tab(tab).change("Select", "selected_span", (keys, range(first, last + 1)))

    def undo(self, tab: TabKey = None) -> None:
        studio().travel(find_tab(tab), "Undo", lever=True)

    def redo(self, tab: TabKey = None) -> None:
        studio().travel(find_tab(tab), "Redo", lever=True)

    def set_autoposing(self, on: bool = True, tab: TabKey = None) -> None:
        find_tab(tab).autoposing = on

    def lock_track(self, track: str, locked: bool = True, tab: TabKey = None) -> None:
        found = find_track(find_tab(tab).document, track)
        _edit(find_tab(tab), "Lock track", lambda t: t.assign(found, "locked", locked))

    def set_interpolation(
        self, track: str, mode: str, frames: Iterable[int] | None = None, tab: TabKey = None
    ) -> None:
        self.set_sections(track, frames, tab, interpolation=int(Interpolation[mode]))

    def set_sections(
        self, track: str, frames: Iterable[int] | None = None, tab: TabKey = None, **fields: Any
    ) -> None:
        """Change fields of `model.tracks.Section`, by default on all of the track's keys."""
        document = find_tab(tab).document
        found = find_track(document, track)
        if fields.get("interpolation") == FIXED:  # Nor does an artist bake stale frames.
            catch_up(document, document.count)

        def change(transaction: Transaction) -> None:
            for frame in list(found.sections) if frames is None else frames:
                transaction.put_section(found, frame, found.sections[frame]._replace(**fields))

        _edit(find_tab(tab), "Change sections", change)

    def set_cycle(self, track: str, present: bool = True, tab: TabKey = None) -> None:
        found = find_track(find_tab(tab).document, track)
        _edit(find_tab(tab), "Cycle", lambda t: t.assign(found, "has_cycle", present))

    def set_additive_layers(self, count: int, tab: TabKey = None) -> None:
        _edit(find_tab(tab), "Layers", lambda t: t.assign(t.document, "additive_layers", count))

    def rename(self, name: str, new_name: str, tab: TabKey = None) -> None:
        node = find_node(find_tab(tab).document, name)

        def rename(transaction: Transaction) -> None:
            transaction.assign(node, "name", new_name)
            transaction.assign(transaction.document, "nodes_by_name", None)

        _edit(find_tab(tab), "Rename", rename)

    def add_object(
        self, name: str, kind: str = "Mesh Object", parent: str | None = None, tab: TabKey = None
    ) -> str:
        document = find_tab(tab).document
        parent_id = parent and find_node(document, parent).id
        node = hierarchy.add_object(document, name, kind, parent_id, prop_mode())
        _restructured(find_tab(tab), node.unit)
        node.unit.derive(node.unit.values, np.arange(document.count))
        return node.id

    def delete_object(self, name: str, tab: TabKey = None) -> None:
        document = find_tab(tab).document
        node = find_node(document, name)
        hierarchy.delete_object(document, node.id)
        _restructured(find_tab(tab), node.unit)

    def move_to_track(self, name: str, track: str | None, tab: TabKey = None) -> None:
        document = find_tab(tab).document
        node = find_node(document, name)
        catch_up(document, document.count)
        node.track = find_track(document, track) if track else None
        _restructured(find_tab(tab), node.unit)

    def stand(
        self,
        at: Sequence[float] = (0, 0, 0),
        facing: float = 0,
        character: int = 0,
        tab: TabKey = None,
    ) -> None:
        """Move a character's whole clip. `facing` is in degrees, from +Z towards +X."""
        rig = [each for each in find_tab(tab).document.units if isinstance(each, Rig)][character]
        stand(rig, np.array(at, float), math.radians(facing))
        _restructured(find_tab(tab), rig)

    def new_tab(self, name: str = "New scene", **content: Any) -> str:
        """Add an unsaved sample scene in front; `content` is as in `model.sample.Content`."""
        studio().activate(studio().new_tab(name, sample_document(Content(**content))))
        return name

    def open_tab(self, path: str) -> str:
        """Open a file in a new tab, in front."""
        document, view = storage.load(path)
        tab = studio().new_tab()
        tab.load(path, document, view)
        studio().activate(tab)
        studio().emit("scene_opened", tab)
        return tab.name

    def switch_tab(self, tab: TabKey) -> None:
        studio().activate(find_tab(tab))

    def close_tab(self, tab: TabKey = None) -> None:
        target = find_tab(tab)
        if target is studio().active:
            studio().playback.stop()
            studio().active = None
            if others := [other for other in studio().tabs if other is not target]:
                studio().activate(others[0])
        studio().close(target)

    def play(self, playing: bool = True) -> None:
        if playing:
            studio().playback.start(find_tab(None))
        else:
            studio().playback.stop()

    def minimise(self, minimised: bool = True) -> None:
        studio().window.minimise(minimised)

    def modal(self, seconds: float) -> None:
        studio().window.modal(seconds)

    def modal_in_next_commit(self, seconds: float) -> None:
        studio().before_next_commit.append(lambda: studio().window.modal(seconds))

    def stall_next_commit(self, seconds: float) -> None:
        studio().before_next_commit.append(lambda: time.sleep(seconds))

    def crash_in_next_commit(self) -> None:
        studio().before_next_commit.append(lambda: crash("asked for"))

    def limit_disk(self, folder: str = "", free: int | None = None, crash_in: str = "") -> None:
        disk.limit(folder, free, crash_in, lambda: crash("asked for"))

    def fail_native_call(self, nth: int = 1, name: str = "") -> None:
        """Make a script's nth coming call raise, counting only names that end in `name`."""
        gate.calls_until_fault, gate.fault_suffix = nth, name

    def run_command(self, label: str) -> None:
        """Choose a script from the Commands menu."""
        run_script(studio().events.commands[label], studio().scene_of(find_tab(None)))

    def clear_history(self, tab: TabKey = None) -> None:
        find_tab(tab).history = History()
