"""A tree of plain joints: finding it, checking it, and reading and writing its pose."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any

from .failures import Refusal
from .nodes import parent_of
from .posing import write_poses
from .recording.subjects import Subject
from .scene_objects import Pose, SceneObject, find_id

JOINT_LIMIT = 1000


class Joint(SceneObject):
    def __init__(self, scene: Any, object_id: Any, parent_id: Any, depth: int) -> None:
        super().__init__(scene, object_id)
        self.parent_id = parent_id
        self.parent = None if parent_id is None else scene.model_viewer().get_object_name(parent_id)
        self.depth = depth


class Subtree:
    """The Joint called `root` and everything beneath it. `joints` has parents before children."""

    def __init__(self, scene: Any, root: str) -> None:
        self.scene = scene
        self.root = root
        self.joints: dict[str, Joint] = {}
        model, behaviours = scene.model_viewer(), scene.behaviour_viewer()
        root_id = find_id(model, root, "ROOT_NOT_UNIQUE")
        children = defaultdict(list)
        for basic in behaviours.get_behaviours("Basic"):
            children[behaviours.get_behaviour_object(basic, "parent")].append(basic)
        places = {object_id: place for place, object_id in enumerate(model.get_objects())}
        found = [(root_id, parent_of(behaviours, root_id), 0)]
        for object_id, parent_id, depth in found:
            if depth and object_id == root_id:
                raise Refusal("INVALID_HIERARCHY", f"{root} is its own ancestor. Fix its parent.")
            self._add(object_id, parent_id, depth)
            own = sorted(
                map(behaviours.get_behaviour_owner, children[object_id]), key=places.__getitem__
            )
            found += [(child, object_id, depth + 1) for child in own]

    def joint(self, name: str) -> Joint:
        if name not in self.joints:
            nearest = get_close_matches(name, self.joints) or list(self.joints)[:10]
            raise Refusal(
                "OUTSIDE_SUBTREE",
                f"{name} is not a joint under {self.root}. Try one of: {', '.join(nearest)}.",
            )
        return self.joints[name]

    def require_writable(self, subjects: list[Subject], frames: Iterable[int] = (0,)) -> None:
        """Refuse a tree that a rig drives, or that is part of another. Scale is per frame."""
        top = self.joints[self.root]
        if top.parent_id is not None:
            raise Refusal(
                "EXTERNAL_PARENT",
                f"{self.root} is a child of {top.parent}. Pass the topmost joint as `root`.",
            )
        if any(subject.character for subject in subjects):
            raise Refusal(
                "SHARED_TRACK",
                f"The joints under {self.root} share their tracks with a rig, which poses them. "
                "Use set_semantic_pose or set_hand_pose_sequence.",
            )
        for joint, frame in itertools.product(self.joints.values(), frames):
            scale = joint.numbers("local_scale", frame) or ()
            if not all(math.isclose(part, 1, abs_tol=1e-4) for part in scale):
                raise Refusal(
                    "UNSUPPORTED_SCALE",
                    f"{joint.name} is scaled at frame {frame}. Reset its scale to 1 in Cascadeur.",
                )

    def write(
        self, model: Any, updater: Any, frame: int, poses: dict[str, Pose], space: str = "local"
    ) -> None:
        """Inside `modify_update`, on a key or a baked frame. The caller then interpolates."""
        levels: dict[int, dict[SceneObject, Pose]] = defaultdict(dict)
        for name, pose in poses.items():
            joint = self.joints[name]
            # A global value holds only once the joints above it have settled.
            levels[joint.depth if space == "global" else 0][joint] = pose
        for _, own in sorted(levels.items()):
            write_poses(model, updater, frame, own, space)

    def _add(self, object_id: Any, parent_id: Any, depth: int) -> None:
        model = self.scene.model_viewer()
        if (kind := model.get_object_type_name(object_id)) != "Joint":
            raise Refusal(
                "NON_JOINT_SUBTREE",
                f"{model.get_object_name(object_id)} is a {kind}, and `root` must head a tree of "
                "Joints only. Use get_transform and set_transform for other objects.",
            )
        joint = Joint(self.scene, object_id, parent_id, depth)
        if self.joints.setdefault(joint.name, joint) is not joint:
            raise Refusal(
                "AMBIGUOUS_JOINT",
                f"Two joints under {self.root} are called {joint.name}. Rename one in Cascadeur.",
            )
        if len(self.joints) > JOINT_LIMIT:
            raise Refusal("JOINT_LIMIT", f"{self.root} has more than {JOINT_LIMIT} joints.")
