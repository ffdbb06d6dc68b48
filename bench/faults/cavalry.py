"""A Cavalry of a run. Each comp has a name of its own, which its layers' names begin with."""

import json
import random
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, ClassVar

from bench.faults.hosts import Ask, Call, Host, View
from bench.faults.record import Cell
from bench.faults.witness import CAVALRY_ATTRIBUTES
from bench.harness.simulator import Simulator

_LAYERS = 8
_DRAW = "api.create('null', `${api.getNiceName(api.getActiveComp())} ${api.uuid().slice(0, 8)}`)"
_FILL_COMP = (
    "api.rename(api.getActiveComp(), api.uuid().slice(0, 13));"
    "api.set(api.getActiveComp(), {resolution: [64, 64]});"
    f"for (let n = 0; n < {_LAYERS}; n++) {_DRAW};"
    "api.create('null', `${api.getNiceName(api.getActiveComp())} kept`)"
)
_KEPT = "api.getCompLayers(false).find((id) => api.getNiceName(id).endsWith(' kept'))"
"""Scripts write to this layer, which the artist does not delete: Cavalry would not tell them."""


def _is_in(place: str, layer: dict[str, Any]) -> bool:
    return bool(layer["name"].startswith(f"{place} "))


class CavalryHost(Host):
    small_read = "cavalry_get_scene"
    edit_kinds: ClassVar = {"script": 25, "set": 35, "batch": 10}

    def launch(self) -> Simulator:
        route = ["--no-resident"] if self.index % 2 else []
        simulator = self.studio.cavalry(*route, port=self.studio.ports[self.index], tick_ms=10)
        simulator.artist(_FILL_COMP)
        return simulator

    def value_of(self, layer: str, reported: Any) -> Hashable:
        return float(reported)

    def look(self, ask: Ask, list_hosts: Ask) -> View | None:
        if (scene := ask(self.small_read, brief=True)) is None:
            return None
        place = scene["comp"]["name"]
        ids = {each["name"]: each["id"] for each in scene["layers"] if _is_in(place, each)}
        return View(scene["scene_id"], place, ids, [*ids]) if ids else None

    def read(self, ask: Ask, view: View, layer: str) -> bool:
        values = ask("cavalry_get_values", layer=view.layers[layer], attrs=["position"])
        return values is not None and values["name"] == layer

    def edit(
        self, kind: str, number: int, view: View, chance: random.Random
    ) -> tuple[Call, dict[Cell, Hashable]]:
        layers = chance.sample([*view.layers], 3 if kind == "batch" else 1)
        layers = [f"{view.place} kept"] if kind == "script" else layers
        cells: dict[Cell, Hashable] = {
            Cell(view.place, layer, chance.choice(CAVALRY_ATTRIBUTES)): number + index / 4
            for index, layer in enumerate(layers)
        }
        sets = [(view.layers[cell.layer], {cell.part: value}) for cell, value in cells.items()]
        if kind == "script":
            code = f"api.set({_KEPT}, {json.dumps(sets[0][1])})"
            return ("cavalry_execute_script", {"code": code}), cells
        ops = [{"op": "set", "layer": layer, "values": values} for layer, values in sets]
        return ("cavalry_edit", {"ops": ops}), cells

    def file(self, agent: int, number: int, chance: random.Random) -> tuple[Call, Path | None]:
        if chance.random() < 0.5:
            tool, path, options = "cavalry_save_scene", self.outputs / f"{agent}.cv", {}
        else:
            tool, path, options = "cavalry_render", self.outputs / f"{agent}.gif", {"end": 2}
        return (tool, {"path": str(path), "overwrite": True, **options}), path

    def switch_scene(self, chance: random.Random) -> None:
        change = chance.choice(["api.newScene()", "api.setActiveComp(api.createComp('new'))"])
        self.simulator.artist(f"{change}; {_FILL_COMP}")

    def change(self, number: int, chance: random.Random) -> Callable[[], object]:
        layer, name = self._any_layer(chance)
        attr = chance.choice(CAVALRY_ATTRIBUTES)
        old = self.simulator.artist(f"api.get({layer!r}, {attr!r})")
        self._set(layer, name, {attr: -number})
        return lambda: self._set(layer, name, {attr: old})

    def delete(self, chance: random.Random) -> None:
        layer, name = self._any_layer(chance)
        if not name.endswith(" kept"):
            self.simulator.artist(f"api.deleteLayer({layer!r}); {_DRAW}")

    def lock(self, chance: random.Random) -> tuple[str, str, Callable[[], object]]:
        layer, name = self._any_layer(chance)
        self._set(layer, name, {"locked": True})
        return name.partition(" ")[0], name, lambda: self._set(layer, name, {"locked": False})

    def save(self) -> None:
        path = self.outputs.with_suffix(".cv")
        self.simulator.artist(f"api.saveSceneAs({json.dumps(str(path))})")

    def limit_disk(self, free: int | None) -> None:
        self.simulator.control("limit_disk", folder=str(self.outputs), free=free)

    def _any_layer(self, chance: random.Random) -> tuple[str, str]:
        listing = "api.getCompLayers(false).map((id) => [id, api.getNiceName(id)])"
        layer, name = chance.choice(self.simulator.artist(listing))
        return layer, name

    def _set(self, layer: str, name: str, values: dict[str, Any]) -> None:
        self.simulator.artist(
            f"if (api.layerExists({layer!r}) && api.getNiceName({layer!r}) === {name!r})"
            f" api.set({layer!r}, {json.dumps(values)})"
        )
