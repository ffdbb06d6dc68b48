from pathlib import Path

from motion_broker.cli.reference import reference

PAGE = Path(__file__).parents[1] / "docs" / "tools.md"


def test_the_tool_reference_is_current():
    advice = "Run: uv run python -m motion_broker.cli.reference docs/tools.md"
    assert PAGE.read_text(encoding="utf-8") == reference(), advice
