"""Families of Cavalry's names, from the simulator's tables."""

from motion_simulators.cavalry import facts


def subtypes(*supertypes):
    found = {kind for kind, parent, *_ in facts.rows("node_types") if parent in supertypes}
    return sorted(found - set(supertypes))


DISTRIBUTIONS = subtypes("distribution", "connectDistribution")
PRIMITIVE_GENERATORS = subtypes("primitive")
RENDER_FORMATS = subtypes("renderFormat", "renderFormatWithAudio")
# Scripts set or read these, so the simulator's table of calls lacks them.
PROPERTIES = {"ui.onClose"}
