"""A third app in one file: its adapter, and a host whose scene is a list of words.

The host serves in order of arrival. It leaves out turns, leases and recalls.
"""

import json
import sys
import threading
import time
import uuid

from motion_broker.apps import App
from motion_broker.base.home import Home
from motion_broker.hosts.link import Link, Presence
from motion_broker.tools.declaration import Read, Write

HOST = "sketch:1"


class SketchAddWord(Write):
    """Add a word to the sketch."""

    title = "Add a word"

    word: str


class SketchGetWords(Read):
    """List the sketch's words."""

    title = "List the words"


class SketchLink(Link):
    def presence(self):
        if announced := self.mailbox.announced():
            return Presence(announced, launch=announced.launch)
        return Presence(None, down_because="Sketch is not running. Start it and call again.")


class Sketch(App):
    name = "sketch"
    tools = (SketchAddWord, SketchGetWords)

    def host_names(self):
        return [HOST]

    def link(self, host):
        return SketchLink(self.home, host, build="1")


async def demonstrate(demo):
    demo.say((await demo.call("sketch_add_word", word="hello")).text)


def main(argv):
    home, words = Home(), []
    home.prepare()
    folder = home.hosts / HOST.replace(":", "-")
    for name in ("inbox", "marks"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    stamp = {"launch": uuid.uuid4().hex, "simulated": True}
    scene = {"scene_id": uuid.uuid4().hex, "name": "Words", "path": "", "active": True}
    (folder / "host.json").write_text(json.dumps({**stamp, "route": "mailbox", "scenes": [scene]}))
    print("ready", HOST, flush=True)
    (until_stdin_closes := threading.Thread(target=sys.stdin.read)).start()
    while until_stdin_closes.is_alive():
        time.sleep(0.01)
        for entry in sorted((folder / "inbox").iterdir()):
            if entry.suffix in (".read", ".write") and (answer := serve(entry, words)):
                answer |= stamp | {"focus": {"scene_id": scene["scene_id"]}}
                (home.results / f"{entry.stem}.json").write_text(json.dumps(answer))
    (folder / "host.json").unlink()
    return 0


def serve(entry, words):
    marks = entry.parents[1] / "marks"
    try:
        request = json.loads(entry.read_bytes())
        if entry.suffix == ".write":
            (marks / f"{entry.stem}.started").touch(exist_ok=False)
        is_withdrawn = (marks / f"{entry.stem}.withdrawn").exists()
        entry.unlink()
    except (FileNotFoundError, FileExistsError):
        return None
    if is_withdrawn or time.time() * 1000 > request["deadline_ms"]:
        return {"state": "not_started", "error": {"code": "BRIDGE_TIMEOUT", "message": "Too late."}}
    if request["tool"] == "sketch_add_word":
        words.append(request["args"]["word"])
    return {"state": "completed", "result": {"words": words}}
