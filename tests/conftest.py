import json
import os
import sys
from pathlib import Path

import pytest

from bench.harness.studio import Studio

ORACLES = Path(__file__).parents[2] / "shared" / "hosts"


def pytest_xdist_auto_num_workers(config):
    """Two for each core, as the usual tests spend much of their time waiting for a timer.

    The slow ones fill a core each, and so does everything under Wine.
    """
    if sys.platform != "win32" and config.option.markexpr != "slow":
        return 2 * os.cpu_count()
    return None


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def oracle():
    """Load a listing of an app's API, or find a real capture. They may be kept beside the checkout.

    Only for comparing our own tables with it. Other tests use those tables, and so run anywhere.
    """

    def load(name):
        if not ORACLES.is_dir():
            pytest.skip("the API listings are not beside this checkout")
        if name.endswith(".bvh"):
            return ORACLES.with_name("mocap") / name
        return json.loads((ORACLES / name).read_text(encoding="utf-8"))

    return load


@pytest.fixture
def studio(tmp_path):
    with Studio(tmp_path) as studio:
        yield studio


@pytest.fixture
def use_users_folder_of(monkeypatch):
    """Make `~` a studio's, for a broker that runs in this process."""

    def use(studio):
        for name in ("HOME", "USERPROFILE"):
            monkeypatch.setenv(name, studio.environ[name])

    return use


@pytest.fixture(scope="module")
def shared_studio(tmp_path_factory):
    """One studio for a whole module, whose tests then must not depend on each other's edits."""
    with Studio(tmp_path_factory.mktemp("studio")) as studio:
        yield studio
