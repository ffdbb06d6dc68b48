"""The editors that a transaction hands to its callback. None of them honours track locks."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np

from ..geometry import Array
from ..model import tracks
from ..model.document import Attribute
from ..model.rig import Rig
from ..model.transaction import Transaction
from ..process import crash, not_simulated
from ..switches import switches
from ..tab import Tab
from . import sections
from .ids import DataId, Guid, SettingId, find
from .layers import track_of
from .math import Rotation
from .model import check_mode, stored_frame
from .native import OfTab, expect, integer, offered, single, vector
from .sections import Section


class InTransaction(OfTab):
    __slots__ = ("_owner",)
    _owner: Transaction

    @classmethod
    def _within(cls, tab: Tab, transaction: Transaction) -> Self:
        made = object.__new__(cls)
        made._tab, made._owner = tab, transaction
        return made

    @property
    def _transaction(self) -> Transaction:
        if self._tab.transaction is not self._owner:
            not_simulated("using an editor after its transaction")
        return self._owner


def _encode(attribute: Attribute, value: object) -> Array:
    match attribute.kind:
        case "vector":
            return vector(value)
        case "rotation":
            return expect(value, Rotation)._wxyz
        case "angles":
            return expect(value, Rotation)._angles
        case "float":
            return np.array([single(value)], np.float32)
        case "int":
            return np.array([integer(value)], np.float32)
        case "bool":
            return np.array([expect(value, bool)], np.float32)
    raise NotImplementedError(f"writing {attribute.name} is not simulated")


class DataEditor(InTransaction, module="csc.model"):
    __slots__ = ()

    def set_data_value(self, id: DataId, *arguments: Any) -> None:
        self._set(find(self._tab.document.data, id, DataId), arguments)

    def set_setting_value(self, id: SettingId, *arguments: Any) -> None:
        if len(arguments) == 2:
            integer(arguments[0])  # Only data takes a set of frames.
        self._set(find(self._tab.document.settings, id, SettingId), arguments)

    def _set(self, attribute: Attribute, arguments: tuple[Any, ...]) -> None:
        if len(arguments) not in (1, 2):
            raise TypeError("incompatible function arguments: give a value, or a frame and a value")
        frames = arguments[0] if len(arguments) == 2 else None
        check_mode(attribute, frames)
        value = _encode(attribute, arguments[-1])
        for frame in frames if isinstance(frames, set) else [frames]:
            index = None if frame is None else stored_frame(self._tab, frame)
            self._transaction.write(attribute, index, value)


def _position(frame: object) -> int:
    if integer(frame) < 0:
        crash("a section was put before frame 0")
    return integer(frame)


class LayersEditor(InTransaction, module="csc.layers", name="Editor"):
    __slots__ = ()

    def set_fixed_interpolation_or_key_if_need(self, id: Guid, frame: int, set_key: bool) -> bool:
        track, frame = track_of(self._tab, id), _position(frame)
        if frame >= self._tab.document.count and switches["key_outside"] == "crash":
            crash("a key was set outside the stored frames")
        if expect(set_key, bool):
            return self._transaction.add_key(track, frame)
        return self._transaction.bake(track, frame)

    def change_section(self, frame: int, id: Guid, change: Callable[[Section], object], /) -> None:
        transaction, track = self._transaction, track_of(self._tab, id)
        before = track.sections.get(integer(frame))
        if before is None:
            raise IndexError("invalid map<K, T> key")
        change(section := sections.offer(before))
        after = sections.record(section)
        if (after.interval_ik_fk, after.key_ik_fk) != (before.interval_ik_fk, before.key_ik_fk):
            raise RuntimeError("interpolation root is changed")
        if (
            switches["last_section_change"] == "crash"
            and after.interpolation != before.interpolation
            and frame == track.keys[-1]
        ):
            crash("the last section's interpolation was changed")
        if switches["change_section"] == "all" or not transaction.changed_a_section:
            transaction.put_section(track, integer(frame), after)
        transaction.changed_a_section = True

    def set_section(self, section: Section, pos: int, id: Guid) -> None:
        track = track_of(self._tab, id)
        self._transaction.put_section(track, _position(pos), sections.record(section))

    def unset_section(self, pos: int, id: Guid) -> None:
        if not integer(pos):
            not_simulated("a track with no key at frame 0")
        self._transaction.put_section(track_of(self._tab, id), integer(pos), None)

    def set_sections(self, by_frame: dict[int, Section], id: Guid, /) -> None:
        track = track_of(self._tab, id)
        rigged = any(isinstance(unit, Rig) for unit in self._tab.document.units_on([track]))
        if rigged and switches["set_sections"] == "crash":
            crash("a character's sections were replaced in bulk")
        wanted: dict[int, tracks.Section] = {
            _position(frame): sections.record(section)
            for frame, section in expect(by_frame, dict).items()
        }
        if 0 not in wanted:
            not_simulated("a track with no key at frame 0")
        for frame in wanted.keys() | track.sections.keys():
            self._transaction.put_section(track, frame, wanted.get(frame))

    def normalize_sections(self, scene: object) -> None:
        expect(scene, offered["csc.domain.Scene"])
        self._transaction.finish_sections()


class ModelEditor(InTransaction, module="csc.model"):
    __slots__ = ()

    def data_editor(self) -> DataEditor:
        return DataEditor._within(self._tab, self._transaction)

    def layers_editor(self) -> LayersEditor:
        return LayersEditor._within(self._tab, self._transaction)

    def fit_animation_size_by_layers(self) -> None:
        every = self._tab.document.tracks.values()
        self._transaction.resize(max((track.keys[-1] for track in every), default=0) + 1)


class Update(InTransaction, module="csc.update"):
    __slots__ = ()
