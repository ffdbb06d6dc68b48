"""A scene's connections. A node holds its own inputs; this finds them from the source's side."""

from collections.abc import Callable

from .nodes import Node

Plug = tuple[str, str]  # node id, attribute path


class Wiring:
    def __init__(self, emit: Callable[[str, str, str], None]) -> None:
        self.unevaluated: set[Plug] = set()  # inputs connected in the present turn
        self._emit = emit
        self._targets: dict[str, dict[str, dict[Plug, Node]]] = {}  # by source id, then path

    def outputs(self, source: str) -> list[str]:
        """The paths of a node that feed something."""
        return list(self._targets.get(source, ()))

    def targets(self, source: str, path: str) -> list[tuple[Node, str]]:
        plugs = self._targets.get(source, {}).get(path, {})
        return [(node, target_path) for (_, target_path), node in plugs.items()]

    def last_target(self, source: str) -> tuple[Node, str] | None:
        for plugs in self._targets.get(source, {}).values():
            (_, path), node = next(reversed(plugs.items()))
            return node, path
        return None

    def link(self, source: Plug, node: Node, path: str) -> None:
        self.attach(source, node, path)
        self.unevaluated.add((node.id, path))
        self._emit("onAttrConnected", ".".join(source), f"{node.id}.{path}")

    def unlink(self, node: Node, path: str) -> None:
        source = self._detach(node, path)
        self.unevaluated.discard((node.id, path))
        self._emit("onAttrDisconnected", ".".join(source), f"{node.id}.{path}")

    def follow(self, node: Node, moves: list[tuple[str, str]]) -> None:
        """Keep the connections of attributes whose paths change, in turn, from old to new."""
        node_id, inputs, outputs = node.id, node.inputs, self._targets.get(node.id, ())
        for old, new in moves:
            if source := inputs.pop(old, None):
                inputs[new] = source
                fed = self._targets[source[0]]
                plugs = fed[source[1]]
                plugs[node_id, new] = plugs.pop((node_id, old))
                if len(fed) > 1 and len(plugs) == 1:  # as when it is connected anew
                    fed[source[1]] = fed.pop(source[1])
                if (node_id, old) in self.unevaluated:
                    self.unevaluated.remove((node_id, old))
                    self.unevaluated.add((node_id, new))
            if old in outputs:
                for target, path in self.targets(node_id, old):
                    self._detach(target, path)
                    self.attach((node_id, new), target, path)

    def attach(self, source: Plug, node: Node, path: str) -> None:
        """Record a connection that is not new to the app, such as one in a saved scene."""
        node.inputs[path] = source
        self._targets.setdefault(source[0], {}).setdefault(source[1], {})[node.id, path] = node

    def _detach(self, node: Node, path: str) -> Plug:
        source, source_path = node.inputs.pop(path)
        outputs = self._targets[source]
        del outputs[source_path][node.id, path]
        if not outputs[source_path]:
            del outputs[source_path]
        return source, source_path
