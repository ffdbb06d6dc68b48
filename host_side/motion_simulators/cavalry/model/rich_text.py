"""Text with its styled runs. A node holds the runs only where they are not the plain one."""

from typing import Any

from .nodes import Node


def _plain_runs(text: str) -> list[dict[str, Any]]:
    return [{"start": 0, "end": len(text), "features": {"calt": 1, "clig": 1, "liga": 1}}]


def with_runs(node: Node, path: str, text: str) -> dict[str, Any]:
    return {"text": text, "overrides": node.values.get(f"{path}.overrides") or _plain_runs(text)}


def store_runs(node: Node, path: str, text: str, runs: object) -> None:
    if isinstance(runs, list) and runs and runs != _plain_runs(text):
        node.values[f"{path}.overrides"] = runs
    else:
        node.values.pop(f"{path}.overrides", None)
