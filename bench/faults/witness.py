"""Runs inside a simulator, and reports each write to a watched value as the app takes it."""

import json
import os
import time
from typing import Any
from unittest.mock import patch

VARIABLE = "FAULT_WITNESS"
CAVALRY_ATTRIBUTES = ("position.x", "rotation.z")
PROPS = ("Cube", "Sphere")
PROP_FRAMES = (0, 30)
HAND, HAND_FRAME = "hand_MainPoint_r", 10


class Witness:
    def __init__(self) -> None:
        self._pipe = os.open(os.environ[VARIABLE], os.O_WRONLY)

    def report(
        self, place: str, cell: tuple[str, object], old: Any, new: Any, artist: bool
    ) -> None:
        line = json.dumps([place, *cell, old, new, artist, time.monotonic()])
        os.write(self._pipe, f"{line}\n".encode())


def watch_cavalry() -> None:
    from motion_simulators.cavalry.script import Script

    witness, invoke = Witness(), Script._invoke

    def watched(script: Script, name: str, native: Any, args: tuple[Any, ...], handle: int) -> Any:
        layer = script.app.scene.nodes.get(args[0]) if name == "api.set" else None
        if layer is None:
            return invoke(script, name, native, args, handle)
        before = {attr: layer.values.get(attr, 0) for attr in CAVALRY_ATTRIBUTES}
        result = invoke(script, name, native, args, handle)
        for attr, old in before.items():
            new = layer.values.get(attr, 0)
            if new != old or any(attr.startswith(path) for path in args[1]):
                place = layer.name.partition(" ")[0]
                witness.report(place, (layer.name, attr), old, new, script.artist)
        return result

    patch.object(Script, "_invoke", watched).start()


def watch_cascadeur() -> None:
    from motion_simulators.cascadeur.levers.lookup import find_attribute
    from motion_simulators.cascadeur.process import gate
    from motion_simulators.cascadeur.studio import Studio

    witness = Witness()
    cells = [(HAND, HAND_FRAME), *((name, frame) for name in PROPS for frame in PROP_FRAMES)]

    def values(tab: Any) -> list[list[float]]:
        return [
            find_attribute(tab.document, name, "global_position").read(frame).tolist()
            for name, frame in cells
        ]

    def watch(method: str) -> None:
        step = getattr(Studio, method)

        def watched(studio: Studio, tab: Any, *args: Any, **options: Any) -> Any:
            before = values(tab)
            written: set[tuple[str, int]] = set()

            def note(*line: Any) -> None:
                writes = line[-1].writes if line[-1] else ()
                written.update((attribute.owner.name, frame) for attribute, frame, _ in writes)

            with patch("motion_simulators.cascadeur.journal.append", note):
                result = step(studio, tab, *args, **options)
            for cell, old, new in zip(cells, before, values(tab), strict=True):
                if old != new or cell in written:
                    witness.report(tab.path, cell, old, new, gate.artist)
            return result

        patch.object(Studio, method, watched).start()

    watch("transact")
    watch("travel")
