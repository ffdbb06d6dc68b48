"""Moving a character's Points, and letting its solver settle the rest."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from ..context import TabContext
from ..failures import Mismatch
from ..frames import stored_frame
from ..nodes import Node
from ..recording.subjects import character_subject
from ..replies import Result
from ..rig.character import Character
from ..rig.roles import roles_of
from ..tracks import FIXED
from .body import BodyEdit, Positions, worst_gap
from .key_poses import is_key_pose, note_posed
from .policy import require_keys, require_plain_curves
from .targets import Keying, Targets, frames_by_track

_MISS_LIMIT = 3.0
_BAKED_DRIFT_LIMIT = 0.01


class PoseEdit(BodyEdit):
    def __init__(
        self,
        context: TabContext,
        character: Character,
        label: str,
        targets: Targets,
        *,
        anchors: Collection[Node] = (),
        interpolation: str | None = None,
        keeps_curves: bool = False,
    ) -> None:
        """Any refusal is raised here. `anchors` are Points that must stay put unless written."""
        subject = character_subject(character)
        written = frames_by_track(subject, targets, "UNSAFE_TRACK")
        super().__init__(context, label, subject, list(targets), keyed=written)
        if keeps_curves:
            require_plain_curves(self, written)
            for key, frames in written.items():
                unposed = [
                    f for f in frames if not is_key_pose(context.tab, self.tracks.values(), f)
                ]
                require_keys(self.tracks[key], unposed)
        self._frames_by_track = written
        self._keeps_curves, self._anchors = keeps_curves, anchors
        self._keying = Keying(self, targets, written, interpolation)
        self.earlier = self.positions(self.before[0], self.posed)
        self.wanted = self.earlier.copy()
        self._written = np.zeros(self.wanted.shape[:2], bool)
        columns = {point: index for index, point in enumerate(self.points)}
        for row, own in enumerate(targets.values()):
            for point in own.keys() & columns.keys():
                self.wanted[row, columns[point]] = own[point]
                self._written[row, columns[point]] = True
        # Written Points must reach their targets, and anchors must stay where they are.
        self._checked = self._written | np.array([point in anchors for point in self.points])
        self.solved, self._widest_gap = self.wanted, 0.0

    def write(self, verify_more: Callable[[], None] = lambda: None) -> Result:
        def apply(model: Any, updater: Any) -> None:
            self._keying.apply(model, updater)
            # Failing here aborts the transaction, which leaves the Undo history untouched.
            self._check_reached(self._read_checked_points())
            self.check_connections(self.posed[:1])

        def verify() -> None:
            self.solved = self.positions(self.after[0], self.posed)
            self._check_reached(self.solved)
            self._keying.verify()
            self.gaps = self.check_connections(self.posed)
            if self._keeps_curves:
                self._check_curves()
            verify_more()

        self.commit(apply, verify)
        if not self._keeps_curves:
            note_posed(self.context.tab, self._frames_by_track)
        return self.report(self.wanted, int(self._written.sum()))

    def _read_checked_points(self) -> Positions:
        read, solved = self.scene.data_viewer().get_data_value, self.wanted.copy()
        data_ids = [point.data_id("global_position") for point in self.points]
        cells = np.argwhere(self._checked).tolist()
        solved[self._checked] = [read(data_ids[index], self.posed[row]) for row, index in cells]
        return solved

    def _check_reached(self, solved: Positions) -> None:
        misses = np.where(self._checked, np.abs(solved - self.wanted).max(axis=2), 0)
        row, index = np.unravel_index(misses.argmax(), misses.shape)
        if not misses[row, index] <= _MISS_LIMIT:
            verb = "stops short of its target" if self._written[row, index] else "is dragged along"
            name, advice = self._explain_miss(int(row), self.points[index])
            raise Mismatch(
                "RIG_TARGET_MISMATCH",
                f"At frame {self.posed[row]}, {name} {verb} by {misses[row, index]:.1f} units, and "
                f"{_MISS_LIMIT:g} are allowed. It ends at {solved[row, index].round(1).tolist()}. "
                f"{advice}",
            )

    def _explain_miss(self, row: int, point: Node) -> tuple[str, str]:
        """The Point as the caller knows it, and the next step."""
        advice = "Ask for a pose within the rig's reach."
        written = {p for p, is_set in zip(self.points, self._written[row], strict=True) if is_set}
        for role, slots in roles_of(self.character).points.items() if self._anchors else ():
            for slot in (slot for slot, own in slots.items() if own == point):
                left_out = [name for name, own in slots.items() if own not in written]
                if point in self._anchors and 0 < len(left_out) < len(slots):
                    advice = (
                        f"The slots of {role} move as one: also give {', '.join(left_out)}, or "
                        "use offset_semantic_pose_sequence."
                    )
                return f"{role}.{slot} ({point.name})", advice
        return point.name, advice

    def _check_curves(self) -> None:
        drift = np.abs(self.solved - self.earlier).max(axis=2)
        for row, index in np.argwhere(drift > _BAKED_DRIFT_LIMIT).tolist():
            point, frame = self.points[index], self.posed[row]
            track = self.tracks.get(self.subject.track_of[point] or "")
            if track and track.section_over(frame).interpolation == FIXED:
                raise Mismatch(
                    "PROTECTED_CURVE_DATA_CHANGED",
                    f"The solver moved the baked {point.name} at frame {frame}. Use a smaller "
                    "offset, or offset_semantic_pose_sequence.",
                )
        in_betweens = [frame for frame in self.frames_in_reach() if frame not in self.frames]
        self._widest_gap = worst_gap(self.gaps + self.check_connections(in_betweens))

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
            "frame. Paths through those frames do change.",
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
    stored_frame(context.tab.scene, max(frames))
    moves = {point: by for role, by in offsets.items() for point in roles.slots(role).values()}
    targets = {
        frame: {p: np.add(p.read("global_position", frame), by).tolist() for p, by in moves.items()}
        for frame in frames
    }
    return PoseEdit(
        context,
        character,
        "Offset poses",
        targets,
        anchors=roles.hands_and_feet(),
        interpolation=interpolation,
        keeps_curves=keeps_curves,
    )
