"""The Mirror tool, which acts on the tab in front and at its playhead."""

import csc
import numpy as np

from ..playhead import move_playhead
from .stage import NotApplicable, Stage

_OBLIQUE = np.array([0.8, 0, 0.6], np.float32)
_TOLERANCE_CM = 1.0


def oblique_mirror(stage: Stage) -> str:
    """Whether it takes a plane that no axis is normal to, as a turned character needs."""
    character, frame = stage.character, stage.keys[3]
    if not (controllers := set(map(character.owner_of, character.behaviours("Mirror")))):
        raise NotApplicable("The sample's rig has no mirror pairs.")
    origin = stage.position(frame, stage.roles.point("pelvis", "center"))
    left = stage.position(frame, stage.roles.point("left_hand", "center"))
    reflected = left - 2 * ((left - origin) @ _OBLIQUE) * _OBLIQUE
    tool = csc.app.get_application().get_tools_manager().get_tool("MirrorTool")
    core = tool.editor(stage.tab.view).core()
    earlier = core.plane()
    move_playhead(stage.tab, frame)
    try:
        core.set_plane(csc.math.Plane(_OBLIQUE, origin))
        core.mirror_frame(controllers)
    finally:
        core.set_plane(earlier)
    return (
        "works" if np.linalg.norm(stage.position(frame) - reflected) < _TOLERANCE_CM else "misses"
    )
