"""The roles, and the Point that each of their slots stands for."""

MAIN, EXTRA, AIM, HEEL = "main_point", "additional_point", "direction_point", "heel"
POLE = "limb_direction"
ARM, LEG = ("clavicle", "arm", "forearm", "hand"), ("thigh", "calf", "foot", "toe")

SLOTS: dict[str, dict[str, tuple[str, str]]] = {
    "pelvis": {
        "center": ("pelvis", MAIN),
        "orientation": ("pelvis", EXTRA),
        "left_hip": ("thigh_l", MAIN),
        "right_hip": ("thigh_r", MAIN),
    },
    "chest": {
        "waist": ("stomach", MAIN),
        "waist_orientation": ("stomach", EXTRA),
        "center": ("chest", MAIN),
        "orientation": ("chest", EXTRA),
    },
    "head": {
        "neck": ("neck", MAIN),
        "neck_orientation": ("neck", EXTRA),
        "center": ("head", MAIN),
        "direction": ("head", AIM),
        "orientation": ("head", EXTRA),
    },
}
"""Role, then slot, then the part of the body and which of its Points."""

HANDS, FEET = ("left_hand", "right_hand"), ("left_foot", "right_foot")

ABOVE = {"stomach": "pelvis", "chest": "stomach", "neck": "chest", "head": "neck"}
"""The part that each part hangs from."""

for _side, _s in (("left", "l"), ("right", "r")):
    SLOTS["chest"] |= {
        f"{_side}_clavicle": (f"clavicle_{_s}", MAIN),
        f"{_side}_clavicle_orientation": (f"clavicle_{_s}", EXTRA),
        f"{_side}_shoulder": (f"arm_{_s}", MAIN),
    }
    SLOTS[f"{_side}_hand"] = {
        "center": (f"hand_{_s}", MAIN),
        "direction": (f"hand_{_s}", AIM),
        "orientation": (f"hand_{_s}", EXTRA),
    }
    SLOTS[f"{_side}_elbow"] = {"center": (f"forearm_{_s}", MAIN), "bend": (f"forearm_{_s}", EXTRA)}
    SLOTS[f"{_side}_foot"] = {
        "center": (f"foot_{_s}", MAIN),
        "heel": (f"foot_{_s}", HEEL),
        "toe": (f"toe_{_s}", MAIN),
        "toe_direction": (f"toe_{_s}", AIM),
        "toe_orientation": (f"toe_{_s}", EXTRA),
    }
    SLOTS[f"{_side}_knee"] = {"center": (f"calf_{_s}", MAIN), "bend": (f"calf_{_s}", EXTRA)}
    for _root, _limb in (("chest", ARM), ("pelvis", LEG)):
        _chain = [f"{_part}_{_s}" for _part in _limb]
        ABOVE.update(zip(_chain, [_root, *_chain], strict=False))
