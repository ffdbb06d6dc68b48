"""The help notes: one Markdown file for each topic, shared by the tool, resources and skill."""

from pathlib import Path

from motion_broker.apps import notes_in

FOLDER = Path(__file__).with_name("help")
NOTES = notes_in(FOLDER)
RESOURCES = {f"cavalry://help/{topic}": path for topic, path in NOTES.items()}


def contents() -> str:
    """Each topic, with what its heading says after the colon."""
    headings = (path.read_text(encoding="utf-8").partition("\n")[0] for path in NOTES.values())
    return "\n".join(
        f"- {topic}: {heading.partition(': ')[2]}"
        for topic, heading in zip(NOTES, headings, strict=True)
    )
