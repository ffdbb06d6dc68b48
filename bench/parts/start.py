"""How long the server and the command line take to start, against an empty SDK server."""

import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable

import psutil

from bench.harness.studio import Studio
from bench.report import Bench, Target

_EMPTY_SERVER = "from mcp.server.mcpserver import MCPServer; MCPServer('empty').run()"


def run(studio: Studio, bench: Bench) -> None:
    studio.cascadeur()
    resident_mb: dict[str, float] = {}

    def serve(label: str, *command: str) -> Callable[[], float]:
        def start() -> float:
            began = time.perf_counter()
            client = studio.server(*command)
            client.connect()
            client.tools()
            took_s = time.perf_counter() - began
            resident_mb[label] = psutil.Process(client.process.pid).memory_info().rss / 1e6
            client.close()
            return took_s

        return start

    def command(*arguments: str) -> Callable[[], float]:
        def start() -> float:
            began = time.perf_counter()
            studio.run(*arguments).check_returncode()
            return time.perf_counter() - began

        return start

    empty, ours = "empty SDK server, to tools/list", "motion-broker serve, to tools/list"
    edit = '{"object": "Cube", "frame": 0, "position": [1, 2, 3]}'
    commands = {
        "motion-broker call get_scene_info": command("call", "get_scene_info"),
        "motion-broker call set_transform": command("call", "set_transform", edit),
        "motion-broker --help": command("--help"),
    }
    starts = {
        empty: serve(empty, sys.executable, "-c", _EMPTY_SERVER),
        ours: serve(ours, *studio.command, "serve"),
        **commands,
    }
    times = defaultdict(list)
    for _ in bench.rounds(11, "Starts"):
        for label, start in starts.items():
            times[label].append(start() * 1000)
    median = {label: statistics.median(values) for label, values in times.items()}
    bench.tables["Start"] = [
        {"Command": label, "p50 ms": took, "Resident MB": resident_mb.get(label, "")}
        for label, took in median.items()
    ]
    bench.targets += [
        Target(
            "Start to tools/list, against the empty server",
            median[ours] / median[empty],
            at_most=1.2,
        ),
        Target("Resident memory after start", resident_mb[ours], at_most=100, unit=" MB"),
        *(
            Target(
                f"{label}, against the empty server's start",
                median[label] / median[empty],
                at_most=0.5,
            )
            for label in commands
        ),
    ]
