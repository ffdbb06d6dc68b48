"""Skeletons as plain data, for the logic that finds a rig's parts without the app."""

import json
import math
import random

import numpy as np

from motion_hosts.cascadeur.rig.bones import Bone
from motion_hosts.cascadeur.rig.slots import AIM, EXTRA, HEEL, MAIN, POLE

# Part: parent, place, and its further controls relative to that. A T-pose that faces +Z.
_TRUNK = {
    "pelvis": (None, (0, 95, 0), {EXTRA: (0, 0, 4)}),
    "stomach": ("pelvis", (0, 105, 0), {EXTRA: (0, 0, 5)}),
    "chest": ("stomach", (0, 122, 0), {EXTRA: (0, 0, 9)}),
    "neck": ("chest", (0, 150, 0), {EXTRA: (0, 0, -4)}),
    "head": ("neck", (0, 160, 2), {EXTRA: (0, 0, 6), AIM: (0, 16, 0)}),
}
_LEFT = {
    "clavicle": ("chest", (1, 144, 2), {EXTRA: (14, 5, 0)}),
    "arm": ("clavicle", (17, 142, 0), {}),
    "forearm": ("arm", (44, 142, 0), {EXTRA: (0, 9, 0), POLE: (0, 0, -50)}),
    "hand": ("forearm", (70, 142, 0), {EXTRA: (5, 0, 6), AIM: (9, 0, 0)}),
    "thigh": ("pelvis", (10, 93, 0), {}),
    "calf": ("thigh", (10, 50, 0), {EXTRA: (14, 0, 0), POLE: (0, 0, 50)}),
    "foot": ("calf", (10, 8, 0), {HEEL: (0, -7, -3)}),
    "toe": ("foot", (10, 1, 14), {EXTRA: (9, 0, 0), AIM: (0, 0, 9)}),
}
FINGER_ROOTS = {"thumb": (2, -1, 3), "index": (9, 0, 3), "middle": (9.5, 0, 1)}
FINGER_ROOTS |= {"ring": (9, 0, -1), "pinky": (8, 0, -3)}


def turned(axis, angle):
    """A rotation matrix."""
    cross = np.cross(np.eye(3), np.array(axis) / np.linalg.norm(axis))
    return np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross


class Skeleton:
    """A humanoid whose joints' ids are their parts, and which a test then alters."""

    def __init__(self, without=()):
        self.parents, self.places, self.controls, self.names = {}, {}, {}, {}
        self.boxes = set()
        for part, (parent, place, controls) in _TRUNK.items():
            self.add(part, parent, place, controls)
        for side, flip in (("l", (1, 1, 1)), ("r", (-1, 1, 1))):
            for part, (parent, place, controls) in _LEFT.items():
                above = parent if parent in _TRUNK else f"{parent}_{side}"
                flipped = {kind: np.multiply(at, flip) for kind, at in controls.items()}
                self.add(f"{part}_{side}", above, np.multiply(place, flip), flipped)
        for key in [key for key in self.parents if key in without or key[:-2] in without]:
            self.remove(key)
        self.parts = list(self.parents)

    def add(self, key, parent, place, controls=None):
        """With `controls`, even empty, the joint has a Point."""
        self.parents[key], self.places[key], self.names[key] = parent, np.array(place, float), key
        self.controls[key] = {}
        for kind, offset in ({} if controls is None else {MAIN: (0, 0, 0), **controls}).items():
            self.controls[key][kind] = f"{key} {kind}"
            self.places[f"{key} {kind}"] = self.places[key] + offset

    def insert(self, key, below, controls=None):
        parent = self.parents[below]
        start = self.places[parent] if parent else np.zeros(3)
        self.add(key, parent, (start + self.places[below]) / 2, controls)
        self.parents[below] = key

    def remove(self, key):
        parent = self.parents.pop(key)
        self.parents = {k: parent if above == key else above for k, above in self.parents.items()}

    def add_finger(self, finger, side, metacarpal=False, tip=False, boxes=True):
        flip, parent = np.array([1 if side == "l" else -1, 1, 1]), f"hand_{side}"
        wrist, root = self.places[parent], FINGER_ROOTS[finger] * flip
        step = flip * ((2.4, -0.8, 2.2) if finger == "thumb" else (3, 0, 0))
        if metacarpal and finger != "thumb":
            self.add(f"{finger}_palm_{side}", parent, wrist + root / 3)
            parent = f"{finger}_palm_{side}"
        for number in range(1, 5 if tip else 4):
            self.add(key := f"{finger}{number}_{side}", parent, wrist + root + (number - 1) * step)
            self.boxes |= {key} if boxes and number < 4 else set()
            parent = key

    def scramble_names(self, seed=0):
        numbers = random.Random(seed).sample(range(1000), len(self.names))
        self.names = {key: f"j{number}" for key, number in zip(self.names, numbers, strict=True)}
        return self

    def move(self, turn, by=(0, 0, 0), scale=1):
        self.places = {key: scale * turn @ place + by for key, place in self.places.items()}

    def bones(self, seed=0):
        """By id, in a random order."""
        keys = random.Random(seed).sample(list(self.parents), len(self.parents))
        bones = {k: Bone(k, self.names[k], self.controls[k], k in self.boxes) for k in keys}
        for key, bone in bones.items():
            if self.parents[key]:
                bone.hang_from(bones[self.parents[key]])
        return bones

    def template(self, **pages):
        """`pages` maps a title to standard names and their joints' ids; Body has all the parts."""
        bones = self.bones()

        def page(title, joints):
            names = [
                {
                    "Bone name": name,
                    "Joint name": bones[key].name,
                    "Joint path": [above.name for above in bones[key].ancestors],
                }
                for name, key in joints.items()
            ]
            return {"Title": title, "Sections": [{"Section": title, "Names": names}]}

        pages = {"Body": {part: part for part in self.parts}} | pages
        return json.dumps({"Document": [page(*each) for each in pages.items()]})
