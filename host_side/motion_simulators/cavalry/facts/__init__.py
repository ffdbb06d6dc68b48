"""Tables of Cavalry 2.7.2's names. A row starts at the margin and continues on indented lines."""

import sys
from pathlib import Path


def rows(table: str) -> list[list[str]]:
    text = Path(__file__).with_name(f"{table}.txt").read_text(encoding="utf-8")
    return [row.split() for row in text.replace("\n  ", " ").splitlines() if row[0] != "#"]


def _counts(text: str) -> range:
    low, _, high = text.partition("-")
    return range(int(low), sys.maxsize if high == "*" else int(high or low) + 1)


ARGUMENT_COUNTS = {
    f"{owner}.{name}": _counts(count) for owner, count, *names in rows("calls") for name in names
}
LAYER_TYPES = dict.fromkeys(rows("layer_types")[0][1:])
NOT_CREATABLE = {"compNode", "compositionReference", "footageShape"}
HIDE_THEIR_SOURCE = {"masks", "shapes", "trackMattes"}
PRIMITIVES = {
    "arc": "arcShape",
    "arrow": "arrowShape",
    "circle": "circleShape",
    "cog": "cogwheelShape",
    "ellipse": "ellipseShape",
    "polygon": "polygonShape",
    "rectangle": "rectangleShape",
    "ring": "ringShape",
    "star": "starShape",
    "superEllipse": "superEllipseShape",
}
