"""`csc.model`: viewers of objects, behaviours and data."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..model.document import SCALARS, Attribute, Behaviour, Node
from ..switches import switches
from ..tab import Tab
from .ids import AssetId, BehaviourId, DataId, Id, ObjectId, SettingId, find
from .math import Rotation
from .native import OfTab, Struct, enumeration, expect, field, integer

DataMode = enumeration("csc.model.DataMode", Static=0, Animation=1)
SettingMode = enumeration("csc.model.SettingMode", Static=0, Animation=1)
PropertyType = enumeration(
    "csc.model.PropertyType",
    Undefined=0,
    DataType=1,
    DataRangeType=2,
    SettingType=3,
    SettingRangeType=4,
    ObjectType=5,
    ObjectRangeType=6,
    BehaviourType=7,
    BehaviourRangeType=8,
    AssetType=9,
    AssetRangeType=10,
    StringType=11,
)
BEHAVIOUR_TYPES = {
    *("Basic", "Transform", "CustomTransformData", "Joint", "MeshObject", "TPose", "Mirror"),
    *("RigInfo", "RigAdditionalInfo", "AnimationInfo", "RigidBody", "CenterOfMass", "AutoPhysics"),
    *("FulcrumPoint", "ConnectionPointTwoBody", "AngleConstraints", "AttractionPoint"),
    "AutoPosingLink",
}


def node_of(tab: Tab, key: object) -> Node:
    return find(tab.document.nodes, key, ObjectId)


def behaviour_of(tab: Tab, key: object) -> Behaviour:
    return find(tab.document.behaviours, key, BehaviourId)


def check_mode(attribute: Attribute, frame: object) -> None:
    if attribute.animated != (frame is not None):
        mode = "animated and needs a frame" if attribute.animated else "static and takes no frame"
        raise RuntimeError(f"{attribute.name} is {mode}")


def stored_frame(tab: Tab, frame: object) -> int:
    index = integer(frame)
    if not 0 <= index < tab.document.count:
        raise IndexError(f"frame {index} is out of range")
    return index


def _read(tab: Tab, attribute: Attribute, frame: object) -> Any:
    check_mode(attribute, frame)
    if tab.transaction:
        tab.transaction.solve()
    if frame is not None and switches["read_outside"] == "clamp":
        frame = min(max(integer(frame), 0), tab.document.count - 1)
    value = attribute.read(0 if frame is None else stored_frame(tab, frame))
    if attribute.kind in ("rotation", "angles"):
        return Rotation._of(value)
    return SCALARS[attribute.kind](value[0]) if attribute.kind in SCALARS else np.array(value)


def _behaviour_type(name: object) -> str:
    if expect(name, str) not in BEHAVIOUR_TYPES:
        raise RuntimeError(f"unknown behaviour type {name}")
    return str(name)


def _getter(kind: str, convert: Callable[[Any], object]) -> Any:
    def get(viewer: OfTab, behaviour_id: object, name: str) -> object:
        properties = behaviour_of(viewer._tab, behaviour_id).properties
        actual, value = properties.get(expect(name, str), (kind, None))
        if actual != kind:
            raise RuntimeError(f"property {name} is of {actual}, not {kind}")
        return convert(value)

    return get


def _each(kind: type[Id]) -> Callable[[list[str] | None], list[Id]]:
    return lambda keys: [kind._of(key) for key in keys or ()]


def _text(text: str | None) -> str:
    if switches["behaviour_string"] == "refused":
        raise TypeError("incompatible function arguments")
    return text or ""


class _Described(Struct):
    __slots__ = ()
    id = field("id")
    mode = field("mode")
    name = field("name")
    object_id = field("object_id", give=ObjectId._of)

    @classmethod
    def _describe(cls, attribute: Attribute, key: object, modes: Any) -> Any:
        mode = modes.Animation if attribute.animated else modes.Static
        owner = attribute.owner.id
        return cls._over({"id": key, "mode": mode, "name": attribute.name, "object_id": owner})


class Data(_Described, module="csc.model"):
    __slots__ = ()


class Setting(_Described, module="csc.model"):
    __slots__ = ()


class DataViewer(OfTab, module="csc.model"):
    __slots__ = ()

    def get_animation_size(self) -> int:
        return self._tab.document.count

    def has_data(self, id: DataId, /) -> bool:
        return expect(id, DataId)._text in self._tab.document.data

    def get_data(self, id: DataId) -> Any:
        return Data._describe(find(self._tab.document.data, id, DataId), id, DataMode)

    def get_data_id(self, id: ObjectId, name: str) -> DataId:
        attribute = node_of(self._tab, id).data.get(expect(name, str))
        return DataId._of(attribute.id if attribute else None)

    def get_data_value(self, id: DataId, frame: int | None = None, /) -> Any:
        return _read(self._tab, find(self._tab.document.data, id, DataId), frame)

    def get_all_data_id(self, object_id: ObjectId) -> list[DataId]:
        return [DataId._of(a.id) for a in node_of(self._tab, object_id).data.values()]

    def has_setting(self, id: SettingId, /) -> bool:
        return expect(id, SettingId)._text in self._tab.document.settings

    def get_setting(self, id: SettingId) -> Any:
        return Setting._describe(find(self._tab.document.settings, id, SettingId), id, SettingMode)

    def get_setting_value(self, id: SettingId, /, position: int | None = None) -> Any:
        return _read(self._tab, find(self._tab.document.settings, id, SettingId), position)

    def get_all_settings_id(self, object_id: ObjectId) -> list[SettingId]:
        return [SettingId._of(a.id) for a in node_of(self._tab, object_id).settings.values()]


class BehaviourViewer(OfTab, module="csc.model"):
    __slots__ = ()

    get_behaviour_data = _getter("DataType", DataId._of)
    get_behaviour_data_range = _getter("DataRangeType", _each(DataId))
    get_behaviour_setting = _getter("SettingType", SettingId._of)
    get_behaviour_settings_range = _getter("SettingRangeType", _each(SettingId))
    get_behaviour_object = _getter("ObjectType", ObjectId._of)
    get_behaviour_objects_range = _getter("ObjectRangeType", _each(ObjectId))
    get_behaviour_reference = _getter("BehaviourType", BehaviourId._of)
    get_behaviour_reference_range = _getter("BehaviourRangeType", _each(BehaviourId))
    get_behaviour_asset = _getter("AssetType", AssetId._of)
    get_behaviour_asset_range = _getter("AssetRangeType", _each(AssetId))
    get_behaviour_string = _getter("StringType", _text)

    def get_behaviours(self, key: ObjectId | str, /) -> list[BehaviourId]:
        if isinstance(key, ObjectId):
            return [BehaviourId._of(b.id) for b in node_of(self._tab, key).behaviours.values()]
        named = self._tab.document.behaviours_named[_behaviour_type(key)]
        return [BehaviourId._of(behaviour) for behaviour in named]

    def get_behaviour_by_name(self, object_id: ObjectId, behaviour_name: str) -> BehaviourId:
        behaviour = node_of(self._tab, object_id).behaviours.get(_behaviour_type(behaviour_name))
        return BehaviourId._of(behaviour.id if behaviour else None)

    def get_behaviour_name(self, behaviour_id: BehaviourId) -> str:
        return behaviour_of(self._tab, behaviour_id).name

    def get_behaviour_owner(self, behaviour_id: BehaviourId) -> ObjectId:
        return ObjectId._of(behaviour_of(self._tab, behaviour_id).owner.id)

    def get_behaviour_property_names(self, behaviour_id: BehaviourId) -> list[str]:
        return list(behaviour_of(self._tab, behaviour_id).properties)

    def get_property_type(self, behaviour_id: BehaviourId, name: str) -> Any:
        properties = behaviour_of(self._tab, behaviour_id).properties
        return PropertyType[properties.get(expect(name, str), ("Undefined", None))[0]]


class ModelViewer(OfTab, module="csc.model"):
    __slots__ = ()

    def behaviour_viewer(self) -> BehaviourViewer:
        return BehaviourViewer._of(self._tab.alive)

    def data_viewer(self) -> DataViewer:
        return DataViewer._of(self._tab.alive)

    def get_objects(self, name: str | None = None) -> list[ObjectId]:
        if name is None:
            return [ObjectId._of(key) for key in self._tab.document.nodes]
        return [ObjectId._of(node.id) for node in self._tab.document.named(expect(name, str))]

    def get_object_name(self, id: ObjectId) -> str:
        return node_of(self._tab, id).name

    def get_object_type_name(self, id: ObjectId) -> str:
        return node_of(self._tab, id).type
