"""A record of what was really applied, which outlives a killed process."""

import json
from typing import Any, TextIO

from .geometry import Array
from .model.document import SCALARS, Attribute
from .model.transaction import Transaction
from .process import gate
from .tab import Tab


def plain(attribute: Attribute, value: Array) -> Any:
    kind = SCALARS.get(attribute.kind)
    return kind(value[0]) if kind else attribute.listed(value)


def append(file: TextIO, kind: str, label: str, tab: Tab, transaction: Transaction | None) -> None:
    writes = [
        {
            "object": attribute.owner.name,
            "object_id": attribute.owner.id,
            "data": attribute.name,
            "data_id": attribute.id,
            "frame": frame,
            "value": plain(attribute, value),
        }
        for attribute, frame, value in (transaction.writes if transaction else ())
    ]
    by = "artist" if gate.artist else "script"
    line = {"kind": kind, "label": label, "by": by, "tab": tab.name, "path": tab.path}
    print(json.dumps(line | {"writes": writes}), file=file, flush=True)
