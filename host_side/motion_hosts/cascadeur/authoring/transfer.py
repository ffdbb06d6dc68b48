"""One character's rows as another's: Points, their flags, fingers and other free joints."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ..motion.rotations import inverse
from ..motion.transfer import (
    combined,
    mirrored,
    order_if_alike,
    parts_of,
    placement,
    point_pairs,
    retargeted,
)
from ..nodes import Node
from ..recording.capture import Values
from ..rig.finger_frames import Segment, segments_if_any
from ..rig.humanoid import require_rest_pose
from ..rig.names import unprefixed
from ..rig.roles import roles_of
from .angles import as_angles, as_turns
from .clip import Clip
from .turns import Work, windows

_OTHER_SIDE = {"left": "right", "right": "left"}
_SIDEWAYS = np.diag([-1.0, 1.0, 1.0])


class Transfer:
    def __init__(self, source: Clip, target: Clip, mirror: bool, only: list[str] | None) -> None:
        """`only` names roles of the target."""
        self._source, self._target, self._mirror, self._only = source, target, mirror, only
        for role in only or ():
            roles_of(target.character).slots(role)
        is_same = source.character is target.character
        if mirror or not is_same:
            require_rest_pose(source.character)
            require_rest_pose(target.character)
        every = list(range(len(target.body.rest)))
        self._order = every if is_same else order_if_alike(source.body, target.body)
        self._parts = parts_of(target.body, only or ())
        self.tracks: dict[str, set[str]] = defaultdict(set)
        """For each of the target's that gets something, the source's that it comes from."""

    def carried(self, rows: Values, present: Values) -> Work[Values]:
        """`present`, with what the source's `rows` give, from where its first row stands."""
        result = yield from self._with_points(rows, present)
        for old, new in self._alike():
            self._pair(old, new)
            for name, columns in self._target.channels(new).items():
                if name != "global_position" and (given := self._source.columns(old, name)):
                    result[:, columns] = rows[:, given]
        for start, end in self._fingers():
            self._pair(start.joint, end.joint)
            turns = as_turns(rows[:, self._source.columns(start.joint, "local_rotation")])
            across = end.axes @ (_SIDEWAYS if self._mirror else np.eye(3)) @ inverse(start.axes)
            # X is the curl's axis on both hands, so a reflection along it leaves the curl.
            curls = across @ inverse(start.rest) @ turns @ inverse(across)
            columns = self._target.columns(end.joint, "local_rotation")
            result[:, columns] = as_angles(end.rest @ curls, present[0, columns])
            yield len(rows) // 30
        return result

    def _with_points(self, rows: Values, present: Values) -> Work[Values]:
        source, target = self._source.body, self._target.body
        given, own = self._source.points(rows), self._target.points(present)
        [place], [facing] = source.stance(given[:1])
        for window in windows(len(rows)):
            points = given[window]
            points = mirrored(source, points, place, facing) if self._mirror else points
            points = points[:, self._order] if self._order else retargeted(source, points, target)
            if not window.start:
                into_place = placement(target, points[0], own[0])
            points = into_place.of(points)
            own[window] = (
                combined(target, own[window], points, self._parts) if self._only else points
            )
            yield len(points)
        return self._target.with_points(present, own)

    def _alike(self) -> Iterator[tuple[Node, Node]]:
        """Objects whose channels mean the same on both sides, as they are."""
        source, target = self._source, self._target
        old, new = (list(clip.character.points.values()) for clip in (source, target))
        bearers = target.body.owners.copy()
        bearers[target.body.mains] = target.body.parents  # A shoulder stays with the trunk.
        for point, other in point_pairs(source.body, target.body, self._mirror).items():
            if not self._only or bearers[point] in self._parts:
                yield old[other], new[point]
        if self._is_verbatim:
            named = {unprefixed(node.name): node for node in _carried_along(source)}
            for node in _carried_along(target):
                twin = (
                    node
                    if source.character is target.character
                    else named.get(unprefixed(node.name))
                )
                if twin:
                    yield twin, node

    def _fingers(self) -> Iterator[tuple[Segment, Segment]]:
        given = segments_if_any(self._source.character)
        for side, own in segments_if_any(self._target.character).items():
            others = given.get(_OTHER_SIDE[side] if self._mirror else side, {})
            if not self._only or f"{side}_hand" in self._only:
                pairs = ((others[name], end) for name, end in own.items() if name in others)
                yield from (
                    (start, end)
                    for start, end in pairs
                    if not self._is_verbatim
                    or unprefixed(start.joint.name) != unprefixed(end.joint.name)
                )

    @property
    def _is_verbatim(self) -> bool:
        return bool(self._order) and not (self._mirror or self._only)

    def _pair(self, old: Node, new: Node) -> None:
        one, other = self._source.subject.track_of.get(old), self._target.subject.track_of.get(new)
        if one and other:
            self.tracks[other].add(one)


def _carried_along(clip: Clip) -> Iterator[Node]:
    """Its objects but for Points, and for joints outside the body, such as a root in the world."""
    character, pelvis = clip.character, roles_of(clip.character).joints["pelvis"]
    for node in clip.subject.track_of:
        if node.key in character.joints:
            if pelvis in character.ancestors(node):
                yield node
        elif node.id in character.owned and node.key not in character.points:
            yield node
