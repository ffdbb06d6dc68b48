"""What a Spreadsheet layer finds in its CSV file."""

import csv

from .nodes import Node
from .scene import Scene


def table(scene: Scene, node: Node) -> list[list[str]]:
    """The rows, titles first. A file that cannot be read has none."""
    asset = scene.every[node.inputs["file"][0]] if "file" in node.inputs else None
    try:
        with open(asset.file if asset else "", newline="", encoding="utf-8-sig") as file:
            return [row for row in csv.reader(file) if row]
    except (OSError, ValueError, csv.Error):
        return []


def size(scene: Scene, node: Node) -> dict[str, int]:
    titles, *rows = table(scene, node) or [[]]
    return {"rowCount": len(rows), "columnCount": len(titles)}
