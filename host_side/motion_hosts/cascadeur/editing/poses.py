"""Moving a character's Points, holding its hands and feet, and letting the solver do the rest."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..context import TabContext
from ..failures import Mismatch
from ..nodes import Node
from ..recording.subjects import character_subject
from ..replies import Result
from ..rig.character import Character
from ..rig.roles import roles_of
from ..tracks import FIXED
from .body import BodyEdit, Positions, worst_gap
from .key_poses import is_key_pose, note_posed
from .limbs import Limbs, Marks
from .policy import protect_curves, require_keys
from .targets import Targets, declare_keys, frames_by_track, write_targets

# In cm. docs/cascadeur-editing.md gives the recording behind each.
_STILL = 0.01
_ANCHOR_LIMIT = 0.5
_END_LIMIT = 1.0
_MISS_LIMIT = 3.0


class PoseEdit(BodyEdit):
    def __init__(
        self,
        context: TabContext,
        character: Character,
        label: str,
        targets: Targets,
        *,
        is_relative: bool = False,
        interpolation: str | None = None,
        keeps_curves: bool = False,
    ) -> None:
        subject = character_subject(character)
        self._frames_by_track = frames_by_track(subject, targets, "UNSAFE_TRACK")
        super().__init__(context, label, subject, list(targets), keyed=self._frames_by_track)
        if keeps_curves:
            protect_curves(self, self._frames_by_track)
        self._is_relative, self._interpolation = is_relative, interpolation
        self._keeps_curves = keeps_curves
        self._limbs = Limbs(character, self.points)
        self._given = np.zeros((len(targets), len(self.points), 3))
        self.written = np.zeros(self._given.shape[:2], bool)
        columns = {point: index for index, point in enumerate(self.points)}
        for row, own in enumerate(targets.values()):
            indices = [columns[point] for point in own]
            self._given[row, indices], self.written[row, indices] = list(own.values()), True
        self.earlier = self.wanted = self.solved = self._given
        self._anchors = self._held = self.written
        self._widest_gap = 0.0

    def plan(self, moving: Marks) -> None:
        """Plan the keys, or refuse, given the written Points that are to move."""
        moved = self._tracks_of(moving)
        self.require_unprotected([*moved, *self._tracks_of(self._limbs.followers(moving))])
        for key, frames in self._frames_by_track.items() if self._keeps_curves else ():
            tab, tracks = self.context.tab, self.tracks.values()
            require_keys(self.tracks[key], [f for f in frames if not is_key_pose(tab, tracks, f)])
        declare_keys(self, self._frames_by_track, self._interpolation, self.tracks.keys() - moved)

    def tracks_at_risk(self) -> list[str]:
        """The names of protected tracks that the solver may move, which only the edit can show."""
        reached = self._tracks_of(self._limbs.within_reach(self.written))
        return [self.tracks[key].name for key in reached if key in self.protected]

    def write(self) -> Result:
        self._refuse_early()
        self.commit(self._apply, self._verify)
        if not self._keeps_curves:
            note_posed(self.context.tab, self._frames_by_track)
        return self.report(self.wanted, int(self.written.sum()))

    def _refuse_early(self) -> None:
        """With no transaction, if it can be told without one: an abort is logged as an error."""
        if self._keeps_curves or self.protected or self.subject.has_guests:
            present = 0 if self._is_relative else self._read_points(self.written)
            self.plan(self.written & (np.linalg.norm(self._given - present, axis=2) > _STILL))

    def _apply(self, model: Any, updater: Any) -> None:
        self.earlier = self.positions(self.before[0], self.posed)
        asked = self._given + self.earlier if self._is_relative else self._given
        self.wanted = np.where(self.written[..., None], asked, self.earlier)
        moving = np.linalg.norm(self.wanted - self.earlier, axis=2) > _STILL
        self.plan(moving)
        self._anchors = self._limbs.anchors(moving)
        self._held = self._limbs.to_hold(moving) & ~self.written
        self._write(model, updater)
        checked = self.written | self._limbs.is_end
        solved = self._read_points(checked)
        slips = np.linalg.norm(solved - self.wanted, axis=2) * self._anchors
        unkeyed = {} if self._keeps_curves else self._without_keys(slips > _ANCHOR_LIMIT)
        if unkeyed or self.protected.keys() & self._tracks_of(slips > _STILL):
            # The body is in place by now, so the solver has no cause to move them again.
            declare_keys(self, unkeyed, None)
            self._write(model, updater)
            solved = self._read_points(checked)
        # Failing here aborts the transaction, which leaves the Undo history untouched.
        self._check_reached(solved)
        self.check_connections(self.posed[:1])

    def _verify(self) -> None:
        self.solved = self.positions(self.after[0], self.posed)
        self._check_reached(self.solved)
        self.gaps = self.check_connections(self.posed)
        if self._keeps_curves:
            in_betweens = [frame for frame in self.frames_in_reach() if frame not in self.frames]
            self._widest_gap = worst_gap(self.gaps + self.check_connections(in_betweens))

    def _write(self, model: Any, updater: Any) -> None:
        targets, anchors = self._targets(self.written), self._targets(self._held)
        write_targets(self, model, updater, targets, anchors, is_relative=self._is_relative)

    def _targets(self, marks: Marks) -> Targets:
        return {
            frame: {self.points[index]: wanted[index] for index in np.flatnonzero(marked).tolist()}
            for frame, wanted, marked in zip(self.posed, self.wanted, marks, strict=True)
        }

    def _tracks_of(self, marks: Marks) -> list[str]:
        keys = (self.subject.track_of[self.points[n]] for n in np.flatnonzero(marks.any(axis=0)))
        return [key for key in dict.fromkeys(keys) if key]

    def _without_keys(self, slid: Marks) -> dict[str, list[int]]:
        """Between its keys an anchor should follow its own curve. If not, it needs a key."""
        found = frames_by_track(self.subject, self._targets(slid & self._held), "UNSAFE_TRACK")
        return {
            key: frames
            for key, frames in found.items()
            if not all(map(self.tracks[key].stores_value_at, frames))
        }

    def _read_points(self, marks: Marks) -> Positions:
        """The others are as wanted."""
        read, found = self.scene.data_viewer().get_data_value, self.wanted.copy()
        data_ids = [point.data_id("global_position") for point in self.points]
        cells = np.argwhere(marks).tolist()
        found[marks] = [read(data_ids[index], self.posed[row]) for row, index in cells]
        return found

    def _limits(self) -> NDArray[np.float64]:
        """By frame and Point, how far it may end from where it is wanted."""
        limits = np.where(self.written | self._limbs.is_end, _MISS_LIMIT, np.inf)
        limits[self.written & self._limbs.is_end_centre] = _END_LIMIT
        limits[self._anchors] = _ANCHOR_LIMIT
        # Points may not lead on an FK track, and a small move that is ignored must not pass.
        for key, frames in self._frames_by_track.items():
            if fk := {f for f in frames if not self.tracks[key].section_over(f).is_ik}:
                on_track = [self.subject.track_of[point] == key for point in self.points]
                half = np.linalg.norm(self.wanted - self.earlier, axis=2) / 2
                cells = np.outer([frame in fk for frame in self.posed], on_track) & (half > _STILL)
                limits[cells] = np.minimum(limits, half)[cells]
        return limits

    def _check_reached(self, solved: Positions) -> None:
        errors, limits = np.abs(solved - self.wanted), self._limits()
        misses = np.where(limits < _MISS_LIMIT, np.linalg.norm(errors, axis=2), errors.max(axis=2))
        row, index = np.unravel_index((misses - limits).argmax(), misses.shape)
        if not misses[row, index] <= limits[row, index]:
            is_moved = self.written[row, index] and not self._anchors[row, index]
            verb = "stops short of its target" if is_moved else "is dragged along"
            name, advice = self._explain_miss(int(row), int(index))
            raise Mismatch(
                "RIG_TARGET_MISMATCH",
                f"At frame {self.posed[row]}, {name} {verb} by {misses[row, index]:.1f} cm, and "
                f"{limits[row, index]:.2g} are allowed. It ends at "
                f"{solved[row, index].round(1).tolist()}. {advice}",
            )

    def _explain_miss(self, row: int, index: int) -> tuple[str, str]:
        """The Point as the caller knows it, and the next step."""
        point, advice = self.points[index], "Ask for a pose within the rig's reach."
        written = {p for p, is_set in zip(self.points, self.written[row], strict=True) if is_set}
        track = self.tracks.get(self.subject.track_of[point] or "")
        if track and not track.section_over(self.posed[row]).is_ik:
            advice = f"Track {track.name} is not IK there. Switch it to IK in Cascadeur."
        for role, slots in self._limbs.roles.items():
            for slot in (slot for slot, own in slots.items() if own == point):
                left_out = [name for name, own in slots.items() if own not in written]
                if self._limbs.is_end[index] and 0 < len(left_out) < len(slots):
                    advice = (
                        f"The slots of {role} move as one: also give {', '.join(left_out)}, or "
                        "use offset_semantic_pose_sequence."
                    )
                elif self._anchors[row, index]:
                    advice += f" Or move {role} as well."
                return f"{role}.{slot} ({point.name})", advice
        return point.name, advice

    def curve_report(self) -> Result:
        sections = self.before[0].sections.values()
        baked = [any(s.interpolation == FIXED for s in own.values()) for own in sections]
        added = sum(
            not self.tracks[key].is_key(frame)
            for key, frames in self._frames_by_track.items()
            for frame in frames
        )
        kept = "exact but for keys_added" if added else "exact"
        return {
            "verified": True,
            "key_layout_and_track_metadata": kept,
            "interpolation_easing_tangent_mode": kept,
            "keys_added": added,
            "fixed_tracks_protected": sum(baked),
            "protected_animated_channels": sum(a.is_source for a in self.subject.attributes),
            "frames_verified": len(self.frames_in_reach()),
            "max_connection_anchor_error": self._widest_gap,
            "additive_stacks": 0,
            "cycles": False,
            "custom_tangents": False,
            "trajectory_shape_preserved": False,
            "scope": "The character's keys, modes and weights, within two keys of each edited "
            "frame. Paths through those frames do change. `cycles` and `custom_tangents` are of "
            "the tracks that moved.",
        }


def offset_edit(
    context: TabContext,
    character: Character,
    frames: list[int],
    offsets: dict[str, list[float]],
    interpolation: str | None = None,
    keeps_curves: bool = False,
) -> PoseEdit:
    roles = roles_of(character)
    moves: dict[Node, list[float]] = {
        point: by for role, by in offsets.items() for point in roles.slots(role).values()
    }
    return PoseEdit(
        context,
        character,
        "Offset poses",
        dict.fromkeys(frames, moves),
        is_relative=True,
        interpolation=interpolation,
        keeps_curves=keeps_curves,
    )
