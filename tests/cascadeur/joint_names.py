"""Maps from body part to joint name, for the simulator's `joint_names`."""

TRUNK = ("pelvis", "stomach", "chest", "neck", "head")
LIMBS = ("clavicle", "arm", "forearm", "hand", "thigh", "calf", "foot", "toe", "index1")
PARTS = [*TRUNK, *(f"{part}_{side}" for side in "lr" for part in LIMBS)]


def motion_builder(prefix):
    trunk = ["Hips", "Spine", "Spine2", "Neck", "Head"]
    limbs = ["Shoulder", "Arm", "ForeArm", "Hand", "UpLeg", "Leg", "Foot", "ToeBase", "HandIndex1"]
    names = trunk + [side + name for side in ("Left", "Right") for name in limbs]
    return {part: prefix + name for part, name in zip(PARTS, names, strict=True)}


MAPS = {
    "mixamorig": motion_builder("mixamorig_"),
    "character1": motion_builder("Character1_"),
    "numbered": {part: f"joint{7 * index % 23}" for index, part in enumerate(PARTS)},
    "misleading": dict(zip(PARTS, reversed(PARTS), strict=True)),
    "bare": {
        part: f"骨{index}"
        for index, part in enumerate(PARTS)
        if not part.startswith(("stomach", "neck", "clavicle", "toe"))
    },
}
