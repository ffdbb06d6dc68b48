"""Notes on working in Cavalry."""

from typing import TYPE_CHECKING

from motion_broker.base.errors import Refusal, did_you_mean
from motion_broker.tools.declaration import LocalTool
from motion_broker.tools.replies import Reply
from motion_cavalry.notes import NOTES, contents

if TYPE_CHECKING:
    from motion_broker.core import Broker, Call


class CavalryHelp(LocalTool):
    """Short notes with examples; needs no running app. With no topic, lists them. Start with
    workflow, and read gotchas before writing a script."""

    title = "Cavalry help"

    topic: str = ""

    async def run(self, broker: "Broker", call: "Call") -> Reply:
        topic = self.topic.strip().lower()
        if not topic:
            return Reply([f"Call cavalry_help with one of these topics:\n{contents()}"])
        if topic not in NOTES:
            problem = f"Unknown topic `{topic[:100]}`.{did_you_mean(topic, NOTES)}"
            raise Refusal("INVALID_PARAMS", f"{problem} The topics are: {', '.join(NOTES)}.")
        return Reply([NOTES[topic].read_text(encoding="utf-8")])
