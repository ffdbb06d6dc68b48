"""Families of Cavalry's names, from the simulator's tables."""

from motion_simulators.cavalry import facts


def subtypes(*supertypes):
    return sorted(kind for kind, parent, *_ in facts.rows("node_types") if parent in supertypes)


DISTRIBUTIONS = subtypes("distribution", "connectDistribution")
_NOT_SIMULATED = ["capsuleShape", "cogwheelGearShape", "squircleShape", "superShape"]
PRIMITIVE_GENERATORS = sorted({*subtypes("primitive"), *_NOT_SIMULATED})
RENDER_FORMATS = subtypes("renderFormat", "renderFormatWithAudio")
# Scripts set or read these, so the simulator's table of calls lacks them.
PROPERTIES = {"ui.onClose"}
