"""`csc.layers`: reading tracks, which the API calls layers."""

from collections.abc import Iterable, Iterator
from typing import NoReturn, Self

from ..model.tracks import Track
from ..process import crash
from ..switches import switches
from ..tab import Tab
from . import sections
from .ids import Guid, ObjectId, find
from .model import node_of
from .native import Native, OfTab, Struct, expect, field, integer
from .sections import Section


def track_of(tab: Tab, key: object) -> Track:
    return find(tab.document.tracks, key, Guid)


class FramesIndices(Native, module="csc.layers.index"):
    __slots__ = ("_frames",)
    _frames: list[int]

    def __init__(self) -> None:
        raise TypeError("constructing FramesIndices is not simulated")

    @classmethod
    def _of(cls, frames: Iterable[int]) -> Self:
        made = object.__new__(cls)
        made._frames = list(frames)
        return made

    def __iter__(self) -> Iterator[int]:
        return iter(self._frames)


class Header(Struct, module="csc.layers"):
    __slots__ = ()
    id = field("id", give=Guid._of)
    name = field("name")
    parent = field("parent", give=Guid._of)


class Layer(OfTab, module="csc.layers"):
    __slots__ = ("_id",)
    _id: str

    @classmethod
    def _for(cls, tab: Tab, track: Track) -> Self:
        layer = object.__new__(cls)
        layer._tab, layer._id = tab, track.id
        return layer

    @property
    def _track(self) -> Track:
        return self._tab.document.tracks[self._id]

    @property
    def header(self) -> Header:
        parent = self._tab.document.root_folder
        return Header._over({"id": self._id, "name": self._track.name, "parent": parent})

    @property
    def is_locked(self) -> bool:
        return self._track.locked

    @property
    def obj_ids(self) -> set[ObjectId]:
        return {ObjectId._of(node.id) for node in self._tab.document.members(self._track)}

    def is_key(self, pos: int) -> bool:
        return integer(pos) in self._track.sections

    def key_frame_indices(self) -> FramesIndices:
        return FramesIndices._of(self._track.keys)

    @property
    def sections(self) -> dict[int, Section]:
        track = self._track
        return {frame: sections.offer(track.sections[frame]) for frame in track.keys}


class LayersViewer(OfTab, module="csc.layers", name="Viewer"):
    __slots__ = ("_travels",)
    _travels: int

    @classmethod
    def _of(cls, tab: Tab) -> Self:
        viewer = object.__new__(cls)
        viewer._tab, viewer._travels = tab, tab.travels
        return viewer

    @property
    def _current(self) -> Tab:
        if self._travels != self._tab.travels and switches["layers_viewer"] == "ends_on_undo":
            raise RuntimeError("the layers viewer is from before an Undo or Redo")
        return self._tab

    def layers_map(self) -> dict[Guid, Layer]:
        tracks = self._current.document.tracks.values()
        return {Guid._of(track.id): Layer._for(self._current, track) for track in tracks}

    def layer(self, id: Guid) -> Layer:
        return Layer._for(self._current, track_of(self._current, id))

    def layer_id_by_obj_id(self, id: ObjectId) -> Guid:
        track = node_of(self._current, id).track
        if track is None and switches["no_track"] == "raise":
            raise RuntimeError("the object is on no layer")
        return Guid._of(track.id if track else None)

    def layer_id_by_obj_id_or_null(self, id: ObjectId) -> Guid:
        track = node_of(self._current, id).track
        return Guid._of(track.id if track else None)


class FramesInterval(Struct, module="csc.layers.index"):
    __slots__ = ()
    first = field("frames", give=lambda frames: frames.start)
    last = field("frames", give=lambda frames: frames.stop - 1)

    def valid(self) -> bool:
        return bool(self._values["frames"])


class IndicesContainer(Struct, module="csc.layers.index"):
    __slots__ = ()

    def frames_interval(self) -> FramesInterval:
        return FramesInterval._over(self._values)


class LayersSelector(OfTab, module="csc.layers", name="Selector"):
    __slots__ = ()

    def set_full_selection_by_parts(
        self, itms: list[Guid] | IndicesContainer, first: int | None = None, last: int | None = None
    ) -> None:
        if isinstance(itms, IndicesContainer) and first is last is None:
            keys, frames = itms._values["tracks"], itms._values["frames"]
        else:
            keys = tuple(track_of(self._tab, key).id for key in expect(itms, list))
            frames = range(integer(first), integer(last) + 1)
        self._tab.change("Select", "selected_span", (keys, frames))

    def all_included_layer_ids(self, ignore_locked: bool = False) -> list[Guid]:
        tracks = (self._tab.document.tracks[key] for key in self._tab.selected_span[0])
        return [Guid._of(track.id) for track in tracks if not (ignore_locked and track.locked)]

    def selection(self) -> IndicesContainer:
        tracks, frames = self._tab.alive.selected_span
        return IndicesContainer._over({"tracks": tracks, "frames": frames})


class CyclesViewer(Native, module="csc.layers"):
    __slots__ = ("_layer",)

    def __init__(self, layer: Layer) -> None:
        if switches["cycles_viewer"] == "crash":
            crash("heap corruption after CyclesViewer")
        self._layer = expect(layer, Layer)

    def any_cycles_exist_in_frames(self, first: int, last: int, /) -> bool:
        return integer(first) <= integer(last) and self._layer._track.has_cycle

    def get_cycles_in_frames(self, first: int, last: int, /) -> NoReturn:
        crash("heap corruption after reading a Cycle")

    def find_cycle(self, frame: int, /) -> NoReturn:
        crash("heap corruption after reading a Cycle")


class Manager(OfTab, module="csc.additive_layers"):
    __slots__ = ()

    def get_stacked_layers_count(self) -> int:
        return self._tab.document.additive_layers
