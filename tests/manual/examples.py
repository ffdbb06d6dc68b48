"""Runs a page's `calls` blocks. `uv run python -m tests.manual.examples` redraws the tutorial."""

import json
import re
import tempfile
from pathlib import Path

from bench.harness.studio import Studio

DOCS = Path(__file__).parents[2] / "docs"
TUTORIAL = DOCS / "tutorial.md"


def calls_in(page):
    """Each call is a tool's name at the start of a line, and then its arguments as JSON."""
    blocks = "".join(re.findall(r"```calls\n(.*?)```", page.read_text(encoding="utf-8"), re.S))
    before, *parts = re.split(r"^(\w+) ", blocks, flags=re.M)
    assert parts and not before, page
    return list(zip(parts[::2], map(json.loads, parts[1::2]), strict=True))


def follow_tutorial(studio):
    """As a reader without the apps would. Gives each tool's last result."""
    broker = studio.broker("--simulate", "--tools", "core")
    listed = {tool["name"] for tool in broker.tools()}
    assert {tool for tool, _ in calls_in(TUTORIAL)} <= listed
    return {tool: broker.ok(tool, **given) for tool, given in calls_in(TUTORIAL)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Studio(Path(folder)) as studio:
        results = follow_tutorial(studio)
    for name, tool in (("title", "cavalry_contact_sheet"), ("wave", "draw_pose_sheet")):
        (DOCS / "images" / f"tutorial-{name}.png").write_bytes(results[tool].picture)
