"""Cavalry fits a result to the limit that its request carries."""

import time
from contextlib import suppress

import msgspec
import pytest

from bench.harness.studio import until
from motion_broker.base import files
from motion_broker.base.messages import RESULT_LIMIT
from motion_cavalry.scripts import build

ATTEMPT = f"{1:016d}-{'a' * 12}-{'b' * 8}"
LONG_RESULTS = {
    "cavalry_get_scene": {"offset": 0, "brief": True},
    "cavalry_execute_script": {"code": "console.log('y'.repeat(1e5)); 'x'.repeat(1e5)"},
}


@pytest.mark.parametrize("tool", LONG_RESULTS)
@pytest.mark.parametrize("limit", [4000, 30_000, None])
def test_a_long_result_fills_the_limit(studio, tool, limit):
    studio.cavalry("--layers", "600")
    broker = studio.local_broker("--app", "cavalry")
    broker.ok("cavalry_get_scene", limit=1)
    until(lambda: broker.ok("list_hosts").data["hosts"][0]["route"] == "mailbox")
    request = {
        "tool": tool,
        "args": LONG_RESULTS[tool],
        "deadline_ms": int(time.time() + 600) * 1000,
        "build": build(),
        **({"result_limit": limit} if limit else {}),
    }
    [inbox] = studio.home.glob("mailbox/hosts/*/inbox")
    files.publish(str(inbox / f"{ATTEMPT}.read"), msgspec.json.encode(request))

    def answer():
        with suppress(OSError, msgspec.DecodeError):
            path = studio.home / "mailbox" / "results" / f"{ATTEMPT}.json"
            return msgspec.json.decode(path.read_bytes())

    size = len(msgspec.json.encode(until(answer)["result"]))
    assert size == pytest.approx(limit or RESULT_LIMIT, abs=250)
