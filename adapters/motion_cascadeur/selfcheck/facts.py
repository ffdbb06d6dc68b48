"""What is unconfirmed about Cascadeur, and the fixed handlers that ask it. No client sees them."""

from motion_broker.selfcheck.trial import Fact
from motion_broker.tools.declaration import Write
from motion_cascadeur.app import Cascadeur
from motion_cascadeur.arguments import TabWrite

APP_FACTS = {
    "licence": Fact("Which licence do the export and Pro flags point to?"),
    "load_scene": Fact("Where does a file open?"),
    "quaternion_sign": Fact("With which sign does a rotation read?"),
    "file_watcher": Fact("Does Qt report a change in a folder?"),
    "callback_error": Fact("What becomes of an error in an edit?", ("swallowed", "propagates")),
    "playhead": Fact("How does the playhead move?", ("immediate", "deferred", "session_only")),
    "tab_switch": Fact("Does a script's tab switch last?", ("stays", "reverts")),
}
CHARACTER_FACTS = {
    "connections": Fact("Do the rig's connections close after an edit?", ("closed",)),
    "new_key": Fact("Which mode does a new key get?"),
    "change_section": Fact("Which of an edit's section changes apply?", ("all", "first_only")),
    "abort": Fact("What does an aborted edit leave behind?"),
    "solve_last_frame": Fact("Is the last stored frame solved?"),
    "history": Fact("Can a script's edit be undone?"),
    "playhead_history": Fact("Is a playhead move an Undo step?"),
}

_CRASHES = "It is reported to crash or hang Cascadeur."
NEVER_PROBED = {
    "Looking for cycles, as the curve-preserving offset and its readiness check do": _CRASHES,
    "Keying outside the stored frames, and changing the last section's mode": _CRASHES,
    "Calls off the main thread, and edits in the turn that opens a tab": _CRASHES,
    "Exporting without a licence": _CRASHES,
    "Which start-up events fire, and how the app exits": "It takes a restart.",
}


class SelfcheckOpen(Write):
    path: str | None = None


class SelfcheckProbeApp(TabWrite):
    folder: str


class SelfcheckProbePoint(TabWrite):
    character_id: str
    point_id: str


class SelfcheckClose(Write):
    scratch_id: str
    path: str


class ProbedCascadeur(Cascadeur):
    tools = (
        *Cascadeur.tools,
        *(SelfcheckOpen, SelfcheckProbeApp, SelfcheckProbePoint, SelfcheckClose),
    )
