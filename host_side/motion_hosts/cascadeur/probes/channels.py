"""A key's channels, found and read apart from the code that the tools use for that."""

from collections.abc import Iterator
from typing import Any

import csc

from ..native import modify
from ..rig.character import Character
from ..rig.hands import segment_of

_WOUND = (6.5, 0.0, 0.0)


def mark_key(character: Character, frame: int) -> None:
    """Flip the authored flags and wind a finger, so that this key differs from the others."""
    finger, data = _finger(character), character.scene.data_viewer()

    def apply(model: Any, updater: Any) -> None:
        editor = model.data_editor()
        for kind, channel in properties_named(character, "priority_frame", "fulcrum_state"):
            read, write = {
                "data": (data.get_data_value, editor.set_data_value),
                "setting": (data.get_setting_value, editor.set_setting_value),
            }[kind]
            write(channel, frame, type(value := read(channel, frame))(not value))
        editor.set_data_value(finger, frame, csc.math.Rotation.from_euler(*_WOUND))
        updater.run_update({finger}, frame)

    modify(character.scene, "Self-check", apply)


def read_key(character: Character, frame: int) -> dict[str, list[float]]:
    """By kind of channel, the numbers of all of that kind."""
    data = character.scene.data_viewer()
    owned = sorted(character.owned, key=lambda object_id: object_id.to_string())

    def animated(ids_of: Any, describe: Any, read: Any) -> list[Any]:
        channels = (channel for object_id in owned for channel in ids_of(object_id))
        return [read(each, frame) for each in channels if int(describe(each).mode) == 1]

    values = animated(data.get_all_data_id, data.get_data, data.get_data_value)
    found = {
        "settings": animated(data.get_all_settings_id, data.get_setting, data.get_setting_value),
        "flags": [value for value in values if isinstance(value, int)],
        "Points": [x for p in character.points.values() for x in p.read("global_position", frame)],
        "winding": data.get_data_value(_finger(character), frame).to_euler_angles(),
    }
    return {kind: list(map(float, numbers)) for kind, numbers in found.items()}


def properties_named(character: Character, *names: str) -> Iterator[tuple[str, Any]]:
    """Whether each is data or a setting, and its id."""
    viewer = character.scene.behaviour_viewer()
    for behaviour in (own for each in character.owned for own in viewer.get_behaviours(each)):
        for name in set(names).intersection(viewer.get_behaviour_property_names(behaviour)):
            if viewer.get_property_type(behaviour, name).name == "SettingType":
                kind, channel = "setting", viewer.get_behaviour_setting(behaviour, name)
            else:
                kind, channel = "data", viewer.get_behaviour_data(behaviour, name)
            if not channel.is_null():
                yield kind, channel


def _finger(character: Character) -> Any:
    return segment_of(character, "left", "middle1").data_id("local_rotation")
