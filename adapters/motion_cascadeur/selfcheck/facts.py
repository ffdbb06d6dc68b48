"""What is unconfirmed about Cascadeur, and the fixed handlers that ask it. No client sees them."""

from motion_broker.selfcheck.trial import Fact
from motion_broker.tools.declaration import Write
from motion_cascadeur.app import Cascadeur
from motion_cascadeur.arguments import TabWrite

APP_FACTS = {
    "licence": Fact("Which licence do the export and Pro flags point to?"),
    "load_scene": Fact("Where does a file open?"),
    "open_event": Fact("How much of a scene can be read in scene_opened?"),
    "quaternion_sign": Fact("With which sign does a rotation read?"),
    "file_watcher": Fact("Does Qt report a change in a folder?"),
    "callback_error": Fact("What becomes of an error in an edit?", ("swallowed", "propagates")),
    "step_messages": Fact("When does a script hear of a new Undo step?"),
    "save_event": Fact("What does scene_saved pass after a save?", ("scene", "never")),
    "playhead": Fact("How does the playhead move?", ("immediate", "deferred", "session_only")),
    "tab_switch": Fact("Does a script's tab switch last?", ("stays", "reverts")),
}
_SOON = ("at_once", "later")
CHARACTER_FACTS = {
    "connections": Fact("Do the rig's connections close after an edit?", ("closed",)),
    "behaviour_string": Fact("Can a rig's text properties be read?"),
    "template": Fact("Does the rig hold its Quick Rigging template?", ("yes", "no")),
    "template_disagrees_on": Fact("Where do template and structure give other joints?", ([],)),
    "rest_pose": Fact("Which Points and joints have TPose data?"),
    "bindings": Fact("How many Boxes name a Limb Direction, and a heel?"),
    "ankle_track": Fact("Which track holds the ankle?"),
    "priority_frame": Fact("Is `priority_frame` a setting or data?"),
    "finger_axes": Fact("About which local axis does each index finger curl?"),
    "stale_frames": Fact("Which frames does an edit leave stale?", ("past_playhead", "never")),
    "interpolator_refreshes": Fact("When does the interpolator refresh them?", ("at_once",)),
    "playhead_refreshes": Fact("When does a playhead that passes them refresh them?", _SOON),
    "aborted_refresh": Fact("What becomes of a refresh in an aborted edit?"),
    "curve_reach": Fact("How many intervals each way does a key shape?", (1, 2)),
    "new_section": Fact("Which modes does a blank section have?"),
    "prop_mode": Fact("Is a track outside the character IK or FK?"),
    "new_key": Fact("Which mode does a new key get?"),
    "new_key_pose": Fact("What becomes of the pose under a new key?", ("kept",)),
    "fk_points": Fact("What becomes of a write to Points on an FK key?"),
    "change_section": Fact("Which of an edit's section changes apply?", ("all", "first_only")),
    "ik_fk_rewrite": Fact("Can a section be changed between IK and FK?"),
    "clamped_rewrite": Fact("Does rewriting bring back a CLAMPED_BEZIER curve?", ("restores",)),
    "winding": Fact("Does a key keep a rotation's full turns?"),
    "winding_path": Fact("Do in-betweens follow those turns?"),
    "abort": Fact("What does an aborted edit leave behind?"),
    "autoposing": Fact("When does AutoPosing rewrite an edit, if it is on?", ("off", "next_turn")),
    "solve_last_frame": Fact("Is the last stored frame solved?"),
    "residual_cm": Fact("How far off does a pose that the rig has held land?"),
    "unsolved_write": Fact("Do Points hold, and joints follow, with no solve?", ("holds",)),
    "planted_drift_cm": Fact("How far do written feet drift in a 10 cm crouch?"),
    "drag": Fact("What share of a pelvis move do unwritten feet and hands make?"),
    "history": Fact("Can a script's edit be undone?"),
    "abort_history": Fact("What does an aborted edit do to Undo and Redo?"),
    "undo_logged": Fact("Does the log tell of an Undo?"),
    "playhead_history": Fact("Is a playhead move an Undo step?"),
    "playhead_redo": Fact("What does a playhead move do to Redo?"),
    "clamped_undo": Fact("Does Undo bring back a CLAMPED_BEZIER curve?"),
    "oblique_mirror": Fact("Does Mirror take a plane at any angle?", ("works",)),
}
EXPORT_FACTS = {
    f"{mode}_fbx_ending": Fact(f"Does {mode} FBX end as a whole file is known to?", ("standard",))
    for mode in ("ascii", "binary")
}

_CRASHES = "It is reported to crash or hang Cascadeur."
NEVER_PROBED = {
    "Looking for cycles, as the curve-preserving offset and its readiness check do": _CRASHES,
    "Keying outside the stored frames, and changing the last section's mode": _CRASHES,
    "Calls off the main thread, and edits in the turn that opens a tab": _CRASHES,
    "Replacing a character's sections in bulk": _CRASHES,
    "Using a closed tab": _CRASHES,
    "Using a layers viewer after an Undo": "Nothing relies on it, and a stale one might crash.",
    "Switching AutoPosing on": "Only its interface can, and its state cannot be read.",
    "Exporting without a licence": _CRASHES,
    "Which start-up events fire, and how the app exits": "It takes a restart.",
}


class SelfcheckOpen(Write):
    folder_name: str
    path: str | None = None


class SelfcheckProbeApp(TabWrite):
    folder: str


class SelfcheckProbeCharacter(TabWrite):
    character_id: str
    keys: list[int]


class SelfcheckKey(TabWrite):
    character_id: str
    frame: int
    mark: bool = False


class SelfcheckClose(Write):
    scratch_id: str
    path: str


class ProbedCascadeur(Cascadeur):
    tools = (
        *Cascadeur.tools,
        *(SelfcheckOpen, SelfcheckProbeApp, SelfcheckProbeCharacter, SelfcheckKey),
        SelfcheckClose,
    )
