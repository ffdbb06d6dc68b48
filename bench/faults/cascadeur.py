"""A Cascadeur of a run. Each launch has its own folder of tabs, so a path is one scene."""

import itertools
import os
import random
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, ClassVar

from bench.faults.hosts import Ask, Call, Host, View
from bench.faults.record import Cell
from bench.faults.witness import HAND, HAND_FRAME, PROP_FRAMES, PROPS
from bench.harness.simulator import Simulator

_TABS = 3
_GRID, _STEP_CM = 24, 0.4
"""A hand cannot go as far as a number would take it, so each edit gets its own point of a grid."""
_grid_points = itertools.count(1)
_ACTIVE_PATH = "app.get_scene_manager().current_scene().get_path_name()"


class CascadeurHost(Host):
    small_read = "get_scene_info"
    edit_kinds: ClassVar = {"set": 66, "character": 4}
    _character: dict[str, Any] | None = None
    _hand: dict[str, list[float]]

    def launch(self) -> Simulator:
        options = ("--scenes", _TABS, "--frames", 31, "--journal", os.devnull)
        simulator = self.studio.cascadeur("--instance", f"c{self.index}", *options)
        self._rest = simulator.artist(f"sim.value({HAND!r}, {HAND_FRAME})")
        return simulator

    def learn_character(self, ask: Callable[..., dict[str, Any]]) -> None:
        """Before any edit. It is the same in every tab and launch."""
        [character] = ask("list_characters")["characters"]
        self._character = {"character_id": character["character_id"], "frame": HAND_FRAME}
        self._hand = ask("get_semantic_pose", **self._character)["pose"]["right_hand"]

    def value_of(self, layer: str, reported: Any) -> Hashable:
        if layer != HAND:
            return tuple(round(axis, 1) for axis in reported)
        steps = ((axis - rest) / _STEP_CM for axis, rest in zip(reported, self._rest, strict=True))
        return HAND, *map(round, steps)

    def look(self, ask: Ask, list_hosts: Ask) -> View | None:
        if (info := ask(self.small_read)) is None:
            return None
        scenes = (
            scene for host in (list_hosts() or {}).get("hosts", ()) for scene in host["scenes"]
        )
        path = next((each["path"] for each in scenes if each["scene_id"] == info["scene_id"]), None)
        return (
            View(info["scene_id"], path, {name: name for name in (*PROPS, HAND)}) if path else None
        )

    def read(self, ask: Ask, view: View, layer: str) -> bool:
        if layer != HAND:
            return ask("get_transform", object=layer, frame=0) is not None
        options = {"roles": ["right_hand"], "include_joint_state": False}
        return ask("get_semantic_pose", **options, **(self._character or {})) is not None

    def edit(
        self, kind: str, number: int, view: View, chance: random.Random
    ) -> tuple[Call, dict[Cell, Hashable]]:
        if kind == "set":
            cell = Cell(view.place, chance.choice(PROPS), chance.choice(PROP_FRAMES))
            position = number % 1000, number // 1000, 7
            arguments: dict[str, Any] = {
                "object": cell.layer,
                "frame": cell.part,
                "position": position,
            }
            return ("set_transform", arguments), {cell: position}
        point = next(_grid_points)
        assert point < _GRID**3 // 2, "the run is too long for the grid"
        steps = [point // _GRID**axis % _GRID - _GRID // 2 for axis in range(3)]
        pose = {
            slot: [axis + step * _STEP_CM for axis, step in zip(position, steps, strict=True)]
            for slot, position in self._hand.items()
        }
        arguments = {"pose": {"right_hand": pose}, **(self._character or {})}
        return ("set_semantic_pose", arguments), {
            Cell(view.place, HAND, HAND_FRAME): (HAND, *steps)
        }

    def file(self, agent: int, number: int, chance: random.Random) -> tuple[Call, Path | None]:
        if chance.random() < 0.5:
            return ("cascadeur_save_scene", {}), None
        path = self.outputs / f"{number}.fbx"
        return ("export_fbx", {"output_path": str(path)}), path

    def shared_files(self) -> list[Path]:
        return [Path(place) for place in {step.cell.place for step in self.applied}]

    def switch_scene(self, chance: random.Random) -> None:
        self.simulator.artist(f"sim.switch_tab({chance.randrange(_TABS)})")

    def change(self, number: int, chance: random.Random) -> Callable[[], object]:
        cell = chance.choice(PROPS), chance.choice(PROP_FRAMES), "global_position"
        self.simulator.artist(f"sim.set_value(*{cell}, {[number % 1000, number // 1000, -7]})")
        path = self.simulator.artist(_ACTIVE_PATH)
        return lambda: self.simulator.artist(f"sim.undo(tab={path!r})")

    def delete(self, chance: random.Random) -> None:
        self.simulator.artist("sim.delete_object('Cone'); sim.add_object('Cone', parent='Sphere')")

    def lock(self, chance: random.Random) -> tuple[str, str, Callable[[], object]]:
        name, path = chance.choice([*PROPS, HAND]), self.simulator.artist(_ACTIVE_PATH)
        self.simulator.artist(f"sim.lock_track({name!r})")
        return (
            path,
            name,
            lambda: self.simulator.artist(f"sim.lock_track({name!r}, False, {path!r})"),
        )

    def save(self) -> None:
        self.simulator.artist(f"app.get_scene_manager().current_scene().save({_ACTIVE_PATH})")

    def limit_disk(self, free: int | None) -> None:
        self.simulator.artist(f"sim.limit_disk({str(self.outputs)!r}, free={free})")
