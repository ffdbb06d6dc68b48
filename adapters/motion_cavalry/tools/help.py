"""Notes on working in Cavalry."""

from motion_broker.apps import App, LocalTool
from motion_broker.base.errors import Refusal, did_you_mean
from motion_broker.tools.replies import Reply
from motion_cavalry.notes import NOTES, contents


class CavalryHelp(LocalTool):
    """Short notes with examples. Start with workflow, and read gotchas before writing a script."""

    title = "Cavalry help"

    topic: str = ""

    def run(self, app: App) -> Reply:
        topic = self.topic.strip().lower()
        if not topic:
            return Reply([f"Call cavalry_help with one of these topics:\n{contents()}"])
        if topic not in NOTES:
            problem = f"Unknown topic `{topic[:100]}`.{did_you_mean(topic, NOTES)}"
            raise Refusal("INVALID_PARAMS", f"{problem} The topics are: {', '.join(NOTES)}.")
        return Reply([NOTES[topic].read_text(encoding="utf-8")])
