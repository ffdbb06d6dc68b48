import json
import os
from pathlib import Path

import pytest

ORACLES = Path(__file__).parents[2] / "shared" / "hosts"


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def oracle():
    """Load a listing of an app's API, which is kept beside the checkout."""

    def load(name):
        if not ORACLES.is_dir() and not os.environ.get("REQUIRE_ORACLES"):
            pytest.skip("the API listings are not beside this checkout")
        return json.loads((ORACLES / name).read_text(encoding="utf-8"))

    return load
