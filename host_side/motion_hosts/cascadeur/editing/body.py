"""What every edit of a character's Points checks and reports."""

import time
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..context import TabContext
from ..failures import Mismatch
from ..frames import stored_frame
from ..nodes import Node
from ..recording.capture import Capture
from ..recording.subjects import Subject
from ..replies import Result, note_omitted, rounded
from ..rig.character import Character
from ..rig.connections import connection_gaps
from .policy import refuse_clamped, require_body_tracks
from .transaction import Edit

Positions = NDArray[np.float64]
"""Frame, then Point, then x, y and z."""

_GAP_LIMIT = 0.1
_ADJUSTMENT_REPORTED = 0.03
_METRICS_LISTED = 64
_ADJUSTMENTS_LISTED = 64
_ADJUSTMENTS_OF_FEW_POSES = 3 * 43
"""Up to three whole poses leave room in a reply for every Point's adjustment."""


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
        refuse_clamped(context.tab.scene)
        super().__init__(
            context,
            label,
            [subject],
            [*posed, *frames],
            keyed=keyed,
            code="CHARACTER_POSE_FAILED",
            about={"character_id": self.character.key},
        )
        require_body_tracks(self, self.character)
        self.points: list[Node] = [
            p for p in self.character.points.values() if p in subject.track_of
        ]
        start_of = {attribute.data_id: own.start for attribute, own in subject.attribute_columns()}
        starts = [start_of[point.data_id("global_position")] for point in self.points]
        self._columns = np.array(starts)[:, None] + np.arange(3)
        self.adjustments: dict[tuple[int, str], float] = {}
        """By frame and Point id, the largest misses of the solver. `report` fills it."""
        self.gaps = list(connection_gaps(self.character, posed))
        # Allow for any gap that the pose already had.
        self._gap_limit = _GAP_LIMIT + worst_gap(self.gaps)

    def positions(self, captured: Capture, frames: Iterable[int]) -> Positions:
        return captured.at(frames)[:, self._columns].astype(float)

    def frames_in_reach(self) -> list[int]:
        frames: list[int] = self.before[0].frames.tolist()
        return frames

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
        most = errors.size if errors.size <= _ADJUSTMENTS_OF_FEW_POSES else _ADJUSTMENTS_LISTED
        largest = adjusted[np.argsort(-errors[tuple(adjusted.T)])[:most]].tolist()
        self.adjustments = {
            (self.posed[row], self.points[index].key): float(errors[row, index])
            for row, index in sorted(largest)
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
            "solver_adjustments": {
                f"{frame}:{key}": error for (frame, key), error in self.adjustments.items()
            },
            "max_target_adjustment": float(errors.max()),
            "host_elapsed_ms": (time.perf_counter() - self._began) * 1000,
        }
        if len(adjusted) > len(largest):
            how = (
                f"Only the {len(largest)} largest of {len(adjusted)}; read the poses for the rest."
            )
            note_omitted(result, "solver_adjustments", how)
        if len(self.gaps) > _METRICS_LISTED:
            widest = sorted(self.gaps, key=lambda gap: -gap["max_connection_anchor_error"])
            result["rig_metrics"] = widest[:_METRICS_LISTED]
            how = f"Only the {_METRICS_LISTED} widest gaps; inspect_character_motion gives all."
            note_omitted(result, "rig_metrics", how)
        shortened: Result = rounded(result)
        return shortened


def worst_gap(gaps: list[dict[str, Any]]) -> float:
    return float(max(gap["max_connection_anchor_error"] for gap in gaps))
