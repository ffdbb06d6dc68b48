import http.client
import json
import os
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest
from PIL import Image

from bench.harness.process import Process
from bench.harness.studio import until

COMMAND = [sys.executable, "-m", "motion_simulators.cavalry"]


class Simulator(Process):
    def __init__(self, home, *options, **switches):
        self.home = home
        settings = [f"--switch={name}={value}" for name, value in switches.items()]
        self.process = subprocess.Popen(
            [*COMMAND, "--port", "0", "--tick-ms", "5", "--control", *options, *settings],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "HOME": str(home), "USERPROFILE": str(home)},
        )
        self.ready = self.process.stdout.readline()
        self.port = int(self.ready.rpartition(":")[2])

    def close(self):
        self.kill()
        self.process.stdout.close()

    def send(self, op, **fields):
        self.process.stdin.write(json.dumps({"op": op, **fields}) + "\n")
        self.process.stdin.flush()

    def ask(self, op, **fields):
        self.send(op, **fields)
        return json.loads(self.process.stdout.readline())

    def do(self, op, **fields):
        answer = self.ask(op, **fields)
        assert answer["ok"], answer["error"]
        return answer["value"]

    def js(self, code):
        return self.do("eval", code=code)

    def reopen(self):
        self.js("api.saveSceneAs(api.getHomeFolder() + '/saved.cv'); api.newScene()")
        self.js("api.openScene(api.getHomeFolder() + '/saved.cv')")

    def switch(self, **switches):
        for name, value in switches.items():
            self.do("switch", name=name, value=value)

    def forget_kept_texts(self):
        """Every node's saved text depends on this switch."""
        for channels in (3, 1):
            self.switch(shape_rotation_channels=channels)
            self.js("api.serialise(api.getAllSceneLayers(), false); 0")

    def http(self, method, path, body=None, timeout=30):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=timeout)
        with closing(connection):
            connection.request(method, path, body)
            reply = connection.getresponse()
            return reply.status, reply.read().decode()

    def post(self, **body):
        return self.http("POST", "/post", json.dumps(body))

    def script(self, code):
        return self.post(type="script", code=code)

    def file(self, name, text):
        (self.home / name).write_text(text, encoding="utf-8")
        return (self.home / name).as_posix()

    def log(self):
        return [line["text"] for line in self.do("log")]

    def logs(self, text):
        until(lambda: text in self.log())

    def picture(self, frame=0, percent=25):
        self.js(f"api.setFrame({frame}); api.renderPNGFrame(api.getHomeFolder() + '/f', {percent})")
        with Image.open(self.home / "f.png") as image:
            return image.convert("RGB")


@pytest.fixture
def start(tmp_path):
    """Start a simulator for this test alone."""
    with ExitStack() as stack:
        yield lambda *options, **switches: stack.enter_context(
            closing(Simulator(tmp_path, *options, **switches))
        )


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with closing(Simulator(tmp_path_factory.mktemp("home"))) as simulator:
        yield simulator


@pytest.fixture
def sim(shared):
    """A scene that holds one rectangle, `box`, with every switch at its default."""
    shared.do("reset_switches")
    shared.js("api.newScene(); var box = api.primitive('rectangle', 'Box'); api.select([])")
    return shared
