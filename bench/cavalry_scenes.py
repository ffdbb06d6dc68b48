"""Seeded Cavalry scenes, as operations for `cavalry_edit`."""

from random import Random
from typing import Any

_KINDS = ("rectangle", "ellipse", "polygon", "star")
_EASINGS = ("SlowInSlowOut", "OvershootOut", "SpringOut", "BounceOut")


def animated_build(layers: int, seed: int) -> list[dict[str, Any]]:
    """Three operations for each layer: a coloured shape, then an eased move with a fade."""
    random = Random(seed)
    return [op for index in range(layers) for op in _animated_layer(f"Shape {index}", random)]


def _animated_layer(name: str, random: Random) -> list[dict[str, Any]]:
    def key(frame: int, opacity: int) -> dict[str, Any]:
        position = [random.randint(-900, 900), random.randint(-500, 500)]
        values = {"position": position, "opacity": opacity}
        return {"op": "key", "layer": name, "frame": frame, "values": values}

    look = {"fill": f"#{random.getrandbits(24):06x}", "scale": random.randint(10, 50) / 100}
    start = random.randint(0, 100)
    return [
        {"op": "create", "type": random.choice(_KINDS), "name": name, "values": look},
        {**key(start, 0), "easing": random.choice(_EASINGS)},
        key(start + random.randint(10, 60), 100),
    ]
