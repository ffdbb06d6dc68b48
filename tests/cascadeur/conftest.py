"""One simulator and broker for a module. Each test gets a new tab, so tests stay apart."""

import itertools

import pytest

from motion_broker.tools.declaration import name_of
from motion_cascadeur.capabilities import TOOLS
from motion_simulators.cascadeur.switches import CHOICES
from tests.cascadeur.actor import RIGS, Actor
from tests.sampling import sampled

_READS = {name_of(tool) for tool in TOOLS if not tool.writes}
_numbers = itertools.count(1)


class Shot:
    """One tab, seen by an agent through MCP and by the artist through the simulator."""

    def __init__(self, cascadeur, name):
        self.cascadeur = cascadeur
        self.name = name
        self.scene_id = cascadeur.broker.ok("get_scene_info", scene=name).data["scene_id"]

    def call(self, tool, /, **arguments):
        return self.cascadeur.broker.call(tool, **{"scene_id": self.scene_id, **arguments})

    def ok(self, tool, /, **arguments):
        result = self.call(tool, **arguments)
        assert not result.is_error, result.text
        return result.data

    def pages(self, tool, /, **arguments):
        offset = 0
        while offset is not None:
            page = self.call(tool, offset=offset, **arguments)
            assert not page.is_error and len(page.text) <= 24_000, page.text
            yield page.data
            offset = page.data["next_offset"]

    def keys(self, track):
        [listed] = self.ok("get_keys", tracks=[track])["tracks"]
        return {key.pop("frame"): key for key in listed["keys"]}

    def modes(self, track):
        return {frame: key["interpolation"] for frame, key in self.keys(track).items()}

    def refused(self, code, tool, /, **arguments):
        """The call must fail with `code` and leave the tab as it was. Gives the message."""
        before = self.artist("dump"), self.artist("history")
        error = self.call(tool, **arguments).error
        state = "read_failed" if tool in _READS and error["session_id"] else "not_started"
        assert (error["code"], error["execution_state"]) == (code, state), error
        assert (self.artist("dump"), self.artist("history")) == before
        return error["message"]

    def artist(self, lever, /, *arguments, **named):
        """Pull one of the simulator's levers on this tab."""
        return self.cascadeur.artist(f"sim.{lever}(*{arguments!r}, tab={self.name!r}, **{named!r})")

    def mark(self):
        self.cascadeur.artist(f"mark = sim.checkpoint({self.name!r})")

    def changes(self):
        """What differs from the last `mark`: parts of the structure, and objects' frames."""
        return self.cascadeur.artist(f"sim.changes_since(mark, {self.name!r})")

    @property
    def tab(self):
        [tab] = (tab for tab in self.cascadeur.artist("sim.tabs()") if tab["name"] == self.name)
        return tab

    @property
    def character_id(self):
        """Of the first character."""
        objects = self.artist("dump")["objects"]
        return next(key for key in objects if objects[key]["type"] == "Rig Info")


class Cascadeur:
    def __init__(self, studio, *options):
        self.studio = studio
        self.simulator = studio.cascadeur("--frames", 31, *options)
        self.broker = studio.local_broker("--app", "cascadeur")
        self.artist = self.simulator.artist
        self.rig = "cascy"

    def shot(self, **content):
        """A new unsaved tab in front; `content` may give frames, rig, characters and props."""
        name = f"Shot {next(_numbers)}"
        self.artist(f"sim.new_tab({name!r}, **{ {'frames': 31, 'rig': self.rig, **content}!r})")
        return Shot(self, name)

    def switch(self, name, value):
        self.artist(f"sim.set_switch({name!r}, {value!r})")

    def tidy(self):
        defaults = {name: values[0] for name, values in CHOICES.items()}
        self.artist(f"[sim.set_switch(*pair) for pair in {defaults!r}.items()]")
        self.artist("sim.minimise(False), sim.play(False), sim.fail_native_call(0)")
        self.artist("[sim.close_tab(1) for _ in sim.tabs()[1:]]")


def pytest_generate_tests(metafunc):
    """A test marked `rigs` runs on each rig: by default on those that it names, or on Cascy."""
    mark = metafunc.definition.get_closest_marker("rigs")
    if mark and "default_rig" in metafunc.fixturenames and "rig" not in metafunc.fixturenames:
        rigs = mark.args if mark.kwargs.get("only") else RIGS
        metafunc.parametrize("default_rig", sampled(rigs, mark.args or ["cascy"]))


@pytest.fixture
def default_rig():
    """What a new tab holds, unless the test says otherwise."""
    return "cascy"


@pytest.fixture(scope="module")
def shared_cascadeur(shared_studio):
    return Cascadeur(shared_studio)


@pytest.fixture
def cascadeur(shared_cascadeur, use_users_folder_of, default_rig):
    """The module's app. Switches are reset and new tabs closed after each test."""
    use_users_folder_of(shared_cascadeur.studio)
    shared_cascadeur.rig = default_rig
    yield shared_cascadeur
    shared_cascadeur.tidy()


@pytest.fixture
def shot(cascadeur):
    return cascadeur.shot()


@pytest.fixture
def actor(shot):
    return Actor(shot)


@pytest.fixture
def own_cascadeur(studio):
    """Starts an app for this test alone, with any of the simulator's options."""
    return lambda *options: Cascadeur(studio, *options)
