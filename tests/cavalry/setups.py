"""The simulator options under which most tests of the tools run."""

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
QUICK_SETUPS = ["resident", "stallion-forgetful"]
"""One of each route, and of each side of the facts."""
