"""`csc.domain`: a tab's scene, its transactions, playhead and selection."""

from collections.abc import Callable

from PySide6.QtCore import QTimer

from ..model.transaction import Transaction
from ..process import crash, gate, not_simulated
from ..studio import studio
from ..switches import switches
from ..tab import TOOL_OBJECT, Tab
from .editors import InTransaction, ModelEditor, Update
from .ids import DataId, ObjectId, ToolObjectId, find
from .layers import FramesIndices, LayersSelector, LayersViewer, Manager
from .model import BehaviourViewer, DataViewer, ModelViewer, node_of, stored_frame
from .native import OfTab, Struct, enumeration, expect, field, function, integer

Callback = Callable[..., object]
# The members are documented but their numbers are not.
MessageLevel = enumeration("csc.MessageLevel", Info=0, Success=1, Warning=2, Error=3)


def move_playhead(tab: Tab, frame: int) -> None:
    if not tab.closed:
        tab.change("Set current frame", "frame", frame)


def _leave_mesh_behind(tab: Tab) -> None:
    if tab.mesh_frame is None:
        tab.mesh_frame = tab.clamped_frame
        QTimer.singleShot(0, lambda: setattr(tab, "mesh_frame", None))


class LocalInterpolator(InTransaction, module="csc.domain"):
    __slots__ = ()

    def reload(self) -> None:
        self._transaction.reload()

    def interpolate(self) -> None:
        self._transaction.interpolate()


class SceneUpdater(InTransaction, module="csc.domain"):
    __slots__ = ()

    def generate_update(self) -> None:
        self._transaction.update_is_current = True

    def get_interpolator(self) -> LocalInterpolator:
        return LocalInterpolator._within(self._tab, self._transaction)

    def run_update(self, local_ids: set[DataId], frame: int | FramesIndices) -> None:
        data = self._tab.document.data
        attributes = {find(data, key, DataId) for key in expect(local_ids, set)}
        frames = frame if isinstance(frame, FramesIndices) else [frame]
        if not self._transaction.update_is_current:
            not_simulated("run_update after a resize with no generate_update")
        self._transaction.run_update(attributes, [stored_frame(self._tab, f) for f in frames])


def _selected(keys: list[str]) -> list[ObjectId | ToolObjectId]:
    return [(ToolObjectId if key == TOOL_OBJECT else ObjectId)._of(key) for key in keys]


class Selection(Struct, module="csc.domain"):
    __slots__ = ()
    ids = field("keys", give=lambda keys: set(_selected(keys)))
    ordered_ids = field("keys", give=_selected)


class Selector(OfTab, module="csc.domain"):
    __slots__ = ()

    def select(self, ids: set[ObjectId | ToolObjectId], id: ObjectId | None = None) -> None:
        if self._tab.just_loaded:
            crash("objects were selected right after a load")
        keys = sorted(
            TOOL_OBJECT if isinstance(key, ToolObjectId) else node_of(self._tab, key).id
            for key in expect(ids, set)
        )
        self._tab.change("Select", "selection", tuple(keys))

    def selected(self) -> Selection:
        nodes = self._tab.document.nodes
        return Selection._over(
            {"keys": [k for k in self._tab.selection if k == TOOL_OBJECT or k in nodes]}
        )


class Session(InTransaction, module="csc.domain"):
    __slots__ = ()

    def set_current_frame(self, frame: int) -> None:
        _leave_mesh_behind(self._tab)
        self._transaction.assign(self._tab, "frame", integer(frame))


def _logger(level: str) -> Callable[["Scene", str], None]:
    return lambda scene, message: studio().log(scene._tab.alive, expect(message, str), level)


class Scene(OfTab, module="csc.domain"):
    __slots__ = ("__weakref__",)

    info = _logger("Info")
    success = _logger("Success")
    warning = _logger("Warning")
    error = _logger("Error")

    def model_viewer(self) -> ModelViewer:
        return ModelViewer._of(self._tab.alive)

    def behaviour_viewer(self) -> BehaviourViewer:
        return BehaviourViewer._of(self._tab.alive)

    def data_viewer(self) -> DataViewer:
        return DataViewer._of(self._tab.alive)

    def layers_viewer(self) -> LayersViewer:
        return LayersViewer._of(self._tab.alive)

    def selector(self) -> Selector:
        return Selector._of(self._tab.alive)

    def get_layers_selector(self) -> LayersSelector:
        return LayersSelector._of(self._tab.alive)

    def get_current_frame(self, clamp_animation: bool = True) -> int:
        return self._tab.clamped_frame if clamp_animation else self._tab.alive.frame

    def set_current_frame(self, frame: int) -> None:
        tab, frame = self._tab.alive, integer(frame)
        if tab.transaction:
            not_simulated("set_current_frame inside a transaction")
        if switches["playhead"] == "immediate" or gate.artist:
            _leave_mesh_behind(tab)
            move_playhead(tab, frame)
        elif switches["playhead"] == "deferred":
            QTimer.singleShot(0, lambda: move_playhead(tab, frame))

    def _modify(self, label: str, callback: Callback, *kinds: type[OfTab]) -> bool:
        tab = self._tab
        every: list[type[OfTab]] = [ModelEditor, Update, *kinds]
        if not callable(callback):
            raise TypeError("incompatible function arguments: the callback is not callable")

        def edit(transaction: Transaction) -> None:
            handles = [
                kind._within(tab, transaction) if issubclass(kind, InTransaction) else kind._of(tab)
                for kind in every
            ]
            callback(*handles)

        return studio().transact(tab, expect(label, str), edit)

    def modify(self, label: str, callback: Callback, /) -> bool:
        return self._modify(label, callback, Scene)

    def modify_with_session(self, label: str, callback: Callback, /) -> bool:
        return self._modify(label, callback, Scene, Session)

    def modify_update(self, label: str, callback: Callback, /) -> bool:
        return self._modify(label, callback, SceneUpdater)

    def modify_update_with_session(self, label: str, callback: Callback, /) -> bool:
        return self._modify(label, callback, SceneUpdater, Session)


@function("csc.additive_layers")
def get_manager(scene: Scene) -> Manager:
    return Manager._of(expect(scene, Scene)._tab.alive)
