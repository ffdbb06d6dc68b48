"""A character in a test's tab, with the calls that many tests make."""

import math

import numpy as np

OFFSET = "offset_semantic_pose_sequence"
PRESERVING = "offset_semantic_pose_sequence_preserving_curves"
UP = {"right_hand": [0, 3, 0]}
RIGS = ("cascy", "quinn", "manny")
CURLED = [math.cos(0.5), 0, math.sin(0.5), 0]
BEZIER, LINEAR, STEP, FIXED = 0, 2, 3, 4


class Actor:
    def __init__(self, shot, index=0):
        self.shot = shot
        listed = shot.ok("list_characters")["characters"][index]
        self.id, self.joint_count = listed["character_id"], listed["joint_count"]

    def call(self, tool, /, **arguments):
        result = self.shot.call(tool, character_id=self.id, **arguments)
        assert len(result.text) <= 24_000
        return result

    def ok(self, tool, /, **arguments):
        result = self.call(tool, **arguments)
        assert not result.is_error, result.text
        return result.data

    def pages(self, tool, /, **arguments):
        return self.shot.pages(tool, character_id=self.id, **arguments)

    def refused(self, code, tool, /, **arguments):
        return self.shot.refused(code, tool, character_id=self.id, **arguments)

    def pose(self, frame):
        return self.ok("get_semantic_pose", frame=frame, include_joint_state=False)["pose"]

    def restore(self, result):
        return self.shot.ok("restore_pose_snapshot", snapshot_id=result["snapshot_id"])

    def sections(self):
        """Track name, then frame, then the section, gathered from every page."""
        found = {}
        for page in self.pages("get_character_skeleton", parts=["tracks"]):
            for track in page["tracks"].values():
                own = found.setdefault(track["name"], {})
                own.update({int(frame): section for frame, section in track["sections"].items()})
        return found

    def modes(self, track):
        return {frame: own["interpolation"] for frame, own in self.sections()[track].items()}


def curled(rotation, axis, angle):
    """A quaternion, turned about an axis of its own frame."""
    w, own, turn = rotation[0], np.array(rotation[1:]), np.multiply(axis, math.sin(angle / 2))
    rest = math.cos(angle / 2)
    product = [w * rest - own @ turn, *(w * turn + rest * own + np.cross(own, turn))]
    return (product / np.linalg.norm(product)).tolist()


def shifted(slots, by):
    return {slot: [a + b for a, b in zip(at, by, strict=True)] for slot, at in slots.items()}


def retimed(*pairs, mode="LINEAR"):
    easing = {"interpolation": mode, "left_weight": 0.2, "right_weight": 0.6}
    return [{"source": source, "target": target, **easing} for source, target in pairs]
