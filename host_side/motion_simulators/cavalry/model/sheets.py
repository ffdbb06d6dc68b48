"""What a Spreadsheet layer finds in its CSV file."""

import csv
import io
from functools import lru_cache

from .assets import content_of
from .nodes import Node
from .scene import Scene


@lru_cache(maxsize=16)
def _rows(file: bytes) -> list[list[str]]:
    try:
        return [row for row in csv.reader(io.StringIO(file.decode("utf-8-sig"), newline="")) if row]
    except (ValueError, csv.Error):
        return []


def table(scene: Scene, node: Node) -> list[list[str]]:
    """The rows, titles first. A file that cannot be read has none."""
    asset = scene.every[node.inputs["file"][0]] if "file" in node.inputs else None
    return _rows(content_of(scene, asset)) if asset else []


def size(scene: Scene, node: Node) -> dict[str, int]:
    rows = table(scene, node) or [[]]
    return {"rowCount": len(rows) - 1, "columnCount": len(rows[0])}
