"""How the sample's rig is built. The answers hold standard names only, none of the user's."""

import numpy as np

from ..rig.bones import Unclear
from ..rig.character import rig_infos
from ..rig.figure import figure_of
from ..rig.hands import curl_axes_of
from ..rig.slots import HEEL, POLE
from ..rig.structure import parts_by_structure
from ..rig.template import BODY, read_template
from .channels import properties_named
from .stage import NotApplicable, Stage


def behaviour_string(stage: Stage) -> str:
    info = rig_infos(stage.scene)[stage.character.key]
    try:
        stage.scene.behaviour_viewer().get_behaviour_string(info, "qrt_json")
    except (RuntimeError, TypeError):
        return "refused"
    return "works"


def template(stage: Stage) -> str:
    figure = figure_of(stage.character)
    if not figure.template:
        return "no"
    return "yes" if read_template(figure.template, BODY, [*figure.bones.values()]) else "unreadable"


def template_disagrees_on(stage: Stage) -> list[str]:
    """The parts for which the template and the rig's structure give different joints."""
    figure = figure_of(stage.character)
    bones = list(figure.bones.values())
    if not (listed := read_template(figure.template, BODY, bones)):
        raise NotApplicable("The sample's rig has no template that can be read.")
    try:
        found = parts_by_structure(bones, figure.rest_place)
    except Unclear as unclear:
        found = unclear.found
    return sorted(p for p in stage.roles.parts if p in listed and listed[p] is not found.get(p))


def rest_pose(stage: Stage) -> dict[str, str]:
    """How many of the Points, and of the joints, have TPose data."""
    figure, found = figure_of(stage.character), {}
    for kind, nodes in (("Points", stage.character.points), ("joints", stage.character.joints)):
        has = [figure.rest_place(key) is not None for key in nodes]
        found[kind] = "all" if all(has) else "some" if any(has) else "none"
    return found


def bindings(stage: Stage) -> dict[str, int]:
    """How many Boxes name a Limb Direction, and a heel among their further Points."""
    bones = figure_of(stage.character).bones.values()
    kinds = {"limb_direction": POLE, "additional_points": HEEL}
    return {name: sum(kind in bone.controls for bone in bones) for name, kind in kinds.items()}


def ankle_track(stage: Stage) -> str:
    def track(role: str, slot: str) -> str:
        return stage.track(stage.roles.point(role, slot)).key

    others = {track("left_knee", "center"): "leg", track("left_foot", "toe"): "foot"}
    return others.get(track("left_foot", "center"), "own")


def priority_frame(stage: Stage) -> str:
    return next((kind for kind, _ in properties_named(stage.character, "priority_frame")), "absent")


def finger_axes(stage: Stage) -> dict[str, str]:
    """By side, the local axis nearest to the one about which the index finger curls."""
    axes = {
        side: own["index1"]
        for side, own in curl_axes_of(stage.character).items()
        if "index1" in own
    }
    if not axes:
        raise NotApplicable("No index finger of the sample has a clear axis.")
    nearest = {side: int(np.abs(axis).argmax()) for side, axis in axes.items()}
    return {side: "+-"[bool(axes[side][n] < 0)] + "XYZ"[n] for side, n in nearest.items()}


PROBES = (
    behaviour_string,
    template,
    template_disagrees_on,
    rest_pose,
    bindings,
    ankle_track,
    priority_frame,
    finger_axes,
)
