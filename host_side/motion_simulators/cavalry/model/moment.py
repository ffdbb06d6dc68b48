"""Works out an attribute's value at one frame, for one clone."""

from typing import Any, Literal

import msgspec

from .curves import value_at
from .drivers import DRIVERS
from .formula import apply_expression
from .nodes import Node
from .scene import Scene, members
from .schema import CHANNELS, NUMBERS, PATH, TEXTS, Attr
from .wiring import Plug

MAX_DEPTH = 40  # of a chain of connections, or of comps nested in each other


class Moment(msgspec.Struct, frozen=True):
    scene: Scene
    frame: float
    index: int = 0
    count: int = 1
    depth: int = 0
    pending: tuple[Plug, ...] = ()  # the driven leaves that wait for this value
    purpose: Literal["picture", "bounds", "svg", "lottie"] = "picture"

    @classmethod
    def now(cls, scene: Scene, node: Node) -> "Moment":
        return cls(scene, scene.comp_of(node).playhead)

    def deeper(self, **changes: Any) -> "Moment":
        return msgspec.structs.replace(self, depth=self.depth + 1, **changes)

    def get(self, node: Node, path: str) -> Any:
        found = self.scene.resolve(node, path)
        return self.read(*found) if found else None

    def pair(self, node: Node, path: str) -> tuple[float, float]:
        """One number serves for both axes."""
        value = self.get(node, path)
        return (value["x"], value["y"]) if isinstance(value, dict) else (value, value)

    def read(self, node: Node, path: str, attr: Attr) -> Any:
        if attr.type in CHANNELS:
            return self._channels(node, path, attr)
        if node.inputs and (driven := self._driven(node, path, attr)) is not None:
            return driven
        if path in node.curves:
            value = self._keyed(node.curves[path])
            return value if attr.type == PATH else attr.fit(value)
        return node.values.get(path, attr.default)

    def _channels(self, node: Node, path: str, attr: Attr) -> dict[str, Any]:
        """Apart from `read`, where a comprehension would slow every call."""
        if not (node.inputs or node.curves):
            held = node.values.get
            return {c: held(f"{path}.{c}", leaf.default) for c, leaf in attr.children.items()}
        return {c: self.read(node, f"{path}.{c}", leaf) for c, leaf in attr.children.items()}

    def _keyed(self, curve: Node) -> Any:
        if curve.inputs:
            self.scene.app.leave_out("An input of an animation curve")
        frame = self.frame
        if self.purpose == "lottie":  # which has no loops
            frame = max(curve.keys[0].frame, min(frame, curve.keys[-1].frame))
        return value_at(curve, frame, self.scene.switches)

    def in_range(self, node: Node) -> bool:
        return not node.visibility_ids or node.in_frame <= self.frame < node.out_frame + 1

    def shows(self, node: Node) -> bool:
        return self.in_range(node) and not self.get(node, "hidden")

    def source(self, node: Node, path: str) -> Node | None:
        """The layer plugged into a slot, once the app has evaluated the connection."""
        if found := self.scene.resolve(node, path):
            node, plug = found[0], found[2].plug(found[1])
            if plug in node.inputs and (node.id, plug) not in self.scene.wiring.unevaluated:
                return self.scene.every[node.inputs[plug][0]]
        return None

    def slots(self, node: Node, path: str) -> list[str]:
        found = self.scene.resolve(node, path)
        return [f"{path}.{index}" for index in members(*found)] if found else []

    def sources(self, node: Node, path: str) -> list[tuple[str, Node]]:
        """What is plugged into the enabled slots of a list."""
        slots = (s for s in self.slots(node, path) if self.get(node, f"{s}.enabled") is not False)
        return [(slot, source) for slot in slots if (source := self.source(node, slot))]

    def _driven(self, node: Node, leaf: str, attr: Attr) -> Any:
        plug = node.driving_input(leaf)
        if (
            plug is None
            or (node.id, plug) in self.scene.wiring.unevaluated
            or self.depth > MAX_DEPTH
        ):
            return None
        if (node.id, leaf) in self.pending:
            return None  # a loop of connections ends at the leaf's own value
        if attr.type == "nodeId":
            return None  # it holds a layer, not that layer's output
        channel = "" if plug == leaf else leaf[-1]
        source_id, source_path = node.inputs[plug]
        upstream = self.deeper(pending=(*self.pending, (node.id, leaf)))
        value = upstream._output(self.scene.every[source_id], source_path, channel)
        if isinstance(value, dict) and attr.type in NUMBERS:
            value = value.get(channel or ("z" if source_path == "rotation" else "x"))
        elif (plug, channel) in (("rotation", "x"), ("rotation", "y")) or channel == "a":
            return None  # one number turns a layer in the plane, and leaves a colour opaque
        if attr.type in TEXTS and isinstance(value, int | float):
            return f"{value:.15g}"
        if attr.type in NUMBERS and isinstance(value, int | float):
            expression = node.expressions.get(leaf) or node.expressions.get(plug)
            return attr.fit(apply_expression(expression, value) if expression else value)
        return value if attr.type in TEXTS and isinstance(value, str) else None

    def _output(self, source: Node, path: str, channel: str) -> Any:
        if path not in ("id", "out"):
            return (
                self.frame
                if (source.type, path) == ("compNode", "time")
                else self.get(source, path)
            )
        if source.keys:
            return self._keyed(source)
        if source.slots.get("falloffs"):
            self.scene.app.leave_out("The effect of a falloff")
        if source.type in DRIVERS:
            return DRIVERS[source.type](self, source, channel)
        self.scene.app.leave_out(f"The output of {source.type}")
        return None
