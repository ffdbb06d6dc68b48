"""What every edit of a character's Points checks and reports."""

import time
from collections.abc import Callable, Collection, Iterable
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..context import TabContext
from ..failures import Mismatch
from ..frames import stored_frame
from ..native import Apply
from ..nodes import Node
from ..recording.capture import Capture, Values
from ..recording.spans import frames_in
from ..recording.subjects import Subject
from ..replies import Result, note_omitted, rounded, take_fitting
from ..rig.character import Character
from ..rig.connections import connection_gaps
from .policy import protect_tracks
from .transaction import Edit

Positions = NDArray[np.float64]
"""Frame, then Point, then x, y and z."""

_GAP_LIMIT = 0.1
_ADJUSTMENT_REPORTED = 0.03
_METRICS_LISTED = 64
_ADJUSTMENTS_ALWAYS_LISTED = 64


class BodyEdit(Edit):
    """`posed` are the frames that get a pose, in the caller's order; `frames` may be more."""

    def __init__(
        self,
        context: TabContext,
        label: str,
        subject: Subject,
        posed: list[int],
        frames: Iterable[int] = (),
        keyed: Collection[str] | None = None,
    ) -> None:
        assert subject.character is not None
        self._began = time.perf_counter()
        self.subject, self.posed = subject, posed
        self.character: Character = subject.character
        stored_frame(context.tab.scene, max(posed))
        super().__init__(
            context,
            label,
            [subject],
            [*posed, *frames],
            keyed=keyed,
            solves=True,
            code="CHARACTER_POSE_FAILED",
            about={"character_id": self.character.key},
        )
        protect_tracks(self)
        self.points: list[Node] = [
            p for p in self.character.points.values() if p in subject.track_of
        ]
        start_of = {attribute.id: own.start for attribute, own in subject.attribute_columns()}
        starts = [start_of[point.data_id("global_position")] for point in self.points]
        self._columns = np.array(starts)[:, None] + np.arange(3)
        self.adjustments: dict[tuple[int, str], float] = {}
        """By frame and Point id, the solver's misses, largest first. `report` fills it."""
        self.gaps: list[dict[str, Any]] = []
        self._gap_limit = _GAP_LIMIT

    def commit(self, apply: Apply, verify: Callable[[], object] = lambda: None) -> None:
        def allowing_for_earlier_gaps(model: Any, updater: Any) -> None:
            self._gap_limit += worst_gap(list(connection_gaps(self.character, self.posed)))
            apply(model, updater)

        super().commit(allowing_for_earlier_gaps, verify)

    def positions(self, captured: Capture, frames: Iterable[int]) -> Positions:
        return self.points_in(captured.at(frames))

    def points_in(self, rows: Values) -> Positions:
        return rows[:, self._columns].astype(float)

    def frames_in_reach(self) -> list[int]:
        return sorted(frame for frame in frames_in(self.spans) if frame < self.frame_count)

    def check_connections(self, frames: Iterable[int]) -> list[dict[str, Any]]:
        gaps = list(connection_gaps(self.character, frames))
        for gap in gaps:
            if (width := gap["max_connection_anchor_error"]) > self._gap_limit:
                raise Mismatch(
                    "RIG_CONNECTION_ERROR",
                    f"The rig's bodies came {width:.2f} apart at frame {gap['frame']}. Ask for a "
                    "pose nearer to the present one.",
                )
        return gaps

    def report(self, wanted: Positions, controls_written: int) -> Result:
        """The result. Call it after the commit, and after setting `gaps` to the new ones."""
        errors = np.abs(self.positions(self.after[0], self.posed) - wanted).max(axis=2)
        adjusted = np.argwhere(errors > _ADJUSTMENT_REPORTED)
        self.adjustments = {
            (self.posed[row], self.points[index].key): float(errors[row, index])
            for row, index in adjusted[np.argsort(-errors[tuple(adjusted.T)])].tolist()
        }
        result = {
            "character_id": self.character.key,
            "snapshot_id": self.snapshot_id,
            "joints_read": len(self.character.joints),
            "controls_written": controls_written,
            "frames_written": self.posed,
            "mcp_calls_for_sequence_write": 1,
            "transaction_count": 1,
            "rig_metrics": self.gaps,
            "max_target_adjustment": float(errors.max()),
            "host_elapsed_ms": (time.perf_counter() - self._began) * 1000,
        }
        self.list_adjustments(result, room=0)
        if len(self.gaps) > _METRICS_LISTED:
            widest = sorted(self.gaps, key=lambda gap: -gap["max_connection_anchor_error"])
            result["rig_metrics"] = widest[:_METRICS_LISTED]
            how = f"Only the {_METRICS_LISTED} widest gaps; inspect_character_motion gives all."
            note_omitted(result, "rig_metrics", how)
        shortened: Result = rounded(result)
        return shortened

    def list_adjustments(self, result: Result, room: int) -> None:
        """The largest few, and as many more as fit in `room` characters."""
        entries = ((f"{f}:{key}", rounded(error)) for (f, key), error in self.adjustments.items())
        listed = [*islice(entries, _ADJUSTMENTS_ALWAYS_LISTED), *take_fitting(entries, room)]
        result["solver_adjustments"] = dict(listed)
        result.get("omitted", {}).pop("solver_adjustments", None)
        if len(listed) < len(self.adjustments):
            how = f"Only the {len(listed)} largest of {len(self.adjustments)}. For the rest, "
            how += "compare get_semantic_pose_sequence with your poses."
            note_omitted(result, "solver_adjustments", how)
        elif result.get("omitted") == {}:
            del result["omitted"]


def worst_gap(gaps: list[dict[str, Any]]) -> float:
    return float(max(gap["max_connection_anchor_error"] for gap in gaps))
