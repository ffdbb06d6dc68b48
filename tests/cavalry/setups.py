"""The simulator options under which most tests of the tools run."""

import pytest

from tests.sampling import sampled

# The other side of each disputed fact that these tools touch.
CONTRARY = (
    "callbacks=deferred",
    "png_suffix=always",
    "make_existing_folder=false",
    "open_rebinds_path=false",
    "open_delay_ms=60",
    "reuse_ids=false",
    "unknown_attribute=crash",
    "position_channels=2",
    "comp_frame_range=null",
    "connection_names=out",
    "driven_get=null",
    "last_render_format=renderGIF",
    "sequence_separator=_",
    "http_while_blocked=false",
)
_CONTRARY = [part for switch in CONTRARY for part in ("--switch", switch)]
SETUPS = {
    "resident": [],
    "stallion": ["--no-resident"],
    "resident-contrary": _CONTRARY,
    "stallion-forgetful": ["--no-resident", "--switch", "exec_keeps_globals=false", *_CONTRARY],
}

# For a test that waits seconds: by default it runs once on each route.
once_on_each_route = pytest.mark.parametrize(
    "shared_desk", sampled(SETUPS, ["resident", "stallion-forgetful"]), indirect=True
)
