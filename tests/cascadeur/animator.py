"""A character that is edited with cascadeur_edit, and measured apart from it."""

import numpy as np

from tests.cascadeur.actor import Actor

SIDES = ("left", "right")


def op(name, /, **fields):
    return {"op": name, **fields}


def pose(frame, /, **given):
    """Roles are given by name, beside the operation's other fields."""
    others = ("hands", "from_frame", "rest", "space", "interpolation")
    fields = {name: given.pop(name) for name in others if name in given}
    return op("pose", frame=frame, **fields, **({"roles": given} if given else {}))


def copy(start, frame, end=None, source=None, **fields):
    given = {"start": start, "end": start if end is None else end, **(source or {})}
    return op("copy", source=given, frame=frame, **fields)


def steps(stride=50):
    """Two steps ahead on frames 0 to 24, from a rest pose."""
    ahead = {"space": "character"}
    return [
        pose(0, rest=True, pelvis={"by": [0, -8, 0]}),
        *(
            pose(frame, from_frame=frame - 6, **ahead, **roles)
            for first, side in ((6, "left"), (18, "right"))
            for frame, lift in ((first, 10), (first + 6, -10))
            for roles in [
                {
                    "pelvis": {"by": [0, 0, stride / 4]},
                    f"{side}_foot": {"by": [0, lift, stride / 2]},
                }
            ]
        ),
    ]


class Animator(Actor):
    def edit(self, *ops):
        reply = self.call("cascadeur_edit", ops=list(ops), timeout_s=600)
        assert not reply.is_error and len(reply.text) <= 1500, reply.text
        return reply.data

    def turned_down(self, code, *ops):
        return self.refused(code, "cascadeur_edit", ops=list(ops))

    def poses(self, frames):
        """Role, then slot, then an array by frame."""
        pages = self.pages(
            "get_semantic_pose_sequence", frames=list(frames), include_joint_state=False
        )
        found = [entry["pose"] for page in pages for entry in page["poses"]]
        return {
            role: {slot: np.array([own[role][slot] for own in found]) for slot in slots}
            for role, slots in found[0].items()
        }

    def points(self, frames):
        """Frame, Point, then x, y and z."""
        return np.stack([at for slots in self.poses(frames).values() for at in slots.values()], 1)

    def centres(self, frame):
        return {role: np.array(slots["center"]) for role, slots in self.pose(frame).items()}

    def facing(self, frame):
        pelvis = self.pose(frame)["pelvis"]
        ahead = np.cross(np.subtract(pelvis["left_hip"], pelvis["right_hip"]), [0, 1, 0])
        return ahead / np.linalg.norm(ahead)

    def fingers(self, frame):
        return self.ok("get_hand_pose", frame=frame)["hands"]


def apart(one, other):
    """The farthest that two places, or two arrays of them, are."""
    return np.linalg.norm(np.subtract(one, other), axis=-1).max()
