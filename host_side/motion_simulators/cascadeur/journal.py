"""A record of what was really applied, which outlives a killed process."""

import json
from typing import TextIO

from .model.transaction import Transaction
from .process import gate
from .tab import Tab


def append(file: TextIO, kind: str, label: str, tab: Tab, transaction: Transaction | None) -> None:
    writes = [
        {
            "object": attribute.owner.name,
            "object_id": attribute.owner.id,
            "data": attribute.name,
            "data_id": attribute.id,
            "frame": frame,
            "value": attribute.plain(value),
        }
        for attribute, frame, value in (transaction.writes if transaction else ())
    ]
    by = "artist" if gate.artist else "script"
    line = {"kind": kind, "label": label, "by": by, "tab": tab.name, "path": tab.path}
    print(json.dumps(line | {"writes": writes}), file=file, flush=True)
