"""A record of what was really applied, which outlives a killed process."""

import json
from typing import Any, TextIO

from .model.document import SCALARS, Channel
from .model.geometry import Array
from .model.transaction import Transaction
from .process import gate
from .tab import Tab


def plain(channel: Channel, value: Array) -> Any:
    return SCALARS[channel.kind](value[0]) if channel.kind in SCALARS else value.tolist()


def append(file: TextIO, kind: str, label: str, tab: Tab, transaction: Transaction | None) -> None:
    writes = [
        {
            "object": channel.owner.name,
            "object_id": channel.owner.id,
            "data": channel.name,
            "data_id": channel.id,
            "frame": frame,
            "value": plain(channel, value),
        }
        for channel, frame, value in (transaction.writes if transaction else ())
    ]
    by = "artist" if gate.artist else "script"
    line = {"kind": kind, "label": label, "by": by, "tab": tab.name, "path": tab.path}
    print(json.dumps(line | {"writes": writes}), file=file, flush=True)
