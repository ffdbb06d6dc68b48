"""Reads alone, against whichever apps are running on this machine."""

import os
from contextlib import closing

from bench.harness.client import ServerProcess
from bench.harness.studio import MOTION_BROKER
from bench.measure import Subject, interleave
from bench.parts.latency import latency_row
from bench.report import Bench

_READS = {
    "cavalry": {"cavalry_get_scene": 1, "cavalry_render_frame": 20},
    "cascadeur": {
        "ping_cascadeur": 1,
        "get_current_frame": 1,
        "get_scene_info": 1,
        "get_objects": 1,
    },
}
"""Each tool, and in every how many rounds it is called."""


def run(bench: Bench) -> None:
    with closing(ServerProcess([*MOTION_BROKER, "serve", "--read-only"], os.environ)) as broker:
        broker.connect("benchmark")
        hosts = broker.ok("list_hosts").data["hosts"]
        subjects = [
            Subject(
                f"{host['name']}{' (simulated)' if host['simulated'] else ''}: {tool}",
                broker,
                tool,
                {"host": host["name"]},
                # Through Stallion alone a call takes up to a second.
                every if host["route"] == "mailbox" else every * 10,
            )
            for host in hosts
            if host["state"] != "down"
            for tool, every in _READS.get(host["app"], {}).items()
        ]
        if not subjects:
            raise SystemExit("\n".join(["No app is running.", *(h["next_step"] for h in hosts)]))
        interleave(subjects, bench.rounds(200, "Reads at random moments"), bench.chance)
    bench.tables["Running hosts"] = [latency_row(subject) for subject in subjects]
    bench.curves = {subject.label: subject.times_ms for subject in subjects}
