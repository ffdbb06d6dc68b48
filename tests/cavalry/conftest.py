from collections import Counter
from contextlib import contextmanager

import pytest

from bench.harness.studio import Studio
from tests.cavalry.setups import QUICK_SETUPS, SETUPS
from tests.sampling import sampled


class Desk:
    """One simulated Cavalry with one broker."""

    def __init__(self, studio, *options):
        self.studio = studio
        # With Stallion alone, every call waits for a tick.
        self.cavalry = studio.cavalry(*options, tick_ms=2 if "--no-resident" in options else 20)
        self.broker = studio.local_broker("--app", "cavalry")
        self.artist = self.cavalry.artist
        self.call, self.ok = self.broker.call, self.broker.ok

    def script(self, code):
        return self.ok("cavalry_execute_script", code=code)

    def edit(self, *ops, **arguments):
        return self.ok("cavalry_edit", ops=ops, **arguments).data

    def refused(self, tool, /, **arguments):
        result = self.call(tool, **arguments)
        assert result.state == "not_started", result.text
        return result.error

    def names(self):
        return self.artist("api.getCompLayers(false).map(id => api.getNiceName(id)).sort()")

    def dump(self):
        return self.cavalry.control("dump")

    def layer(self, name):
        [layer] = (found for found in self.dump()["layers"].values() if found["name"] == name)
        return layer

    def switch(self, name, value):
        self.cavalry.control("switch", name=name, value=value)

    def native_calls(self):
        return Counter(self.cavalry.control("stats")["by_name"])

    def prepare(self, code):
        """The artist sets the scene up, and the agent looks at it."""
        value = self.artist(code)
        self.ok("cavalry_get_scene")
        return value


@pytest.fixture(scope="session")
def lasting_desk(tmp_path_factory):
    """For a module that needs other setups, and so has a `shared_desk` of its own."""

    @contextmanager
    def start(*options):
        with Studio(tmp_path_factory.mktemp("desk")) as studio:
            yield Desk(studio, *options)

    return start


@pytest.fixture(scope="session", params=sampled(SETUPS, QUICK_SETUPS))
def shared_desk(request, lasting_desk):
    with lasting_desk(*SETUPS[request.param]) as desk:
        yield desk


@pytest.fixture
def desk(shared_desk, use_users_folder_of):
    """A new scene, on each route and on both sides of the disputed facts."""
    use_users_folder_of(shared_desk.studio)
    shared_desk.cavalry.control("reset_switches")
    shared_desk.cavalry.control("fail_native", nth=0)
    shared_desk.prepare("api.newScene()")
    yield shared_desk
    assert shared_desk.cavalry.control("dialogs") == []


@pytest.fixture
def open_desk(studio):
    """Start a desk of the test's own, with these simulator options."""
    return lambda *options: Desk(studio, *options)
