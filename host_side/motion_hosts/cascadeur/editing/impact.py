"""Which Points an offset moved, directly and through the solver."""

from typing import Any

import numpy as np

from ..replies import Result, note_omitted, rounded, size, take_fitting
from ..rig.roles import Roles
from .poses import PoseEdit

_THRESHOLD = 0.001


def edit_impact(edit: PoseEdit, roles: Roles, selected: list[str], room: int) -> Result:
    """In full if it fits in `room`; else without slots, and then without its later frames."""
    columns = {point: index for index, point in enumerate(edit.points)}
    deltas = edit.solved - edit.earlier
    distances = np.linalg.norm(deltas, axis=2)
    errors = np.linalg.norm(edit.solved - edit.wanted, axis=2)

    def of_frame(row: int, slots_for: list[str]) -> Any:
        moved: dict[str, dict[str, Any]] = {}
        for role, slots in roles.points.items():
            farthest = max(distances[row, columns[point]] for point in slots.values())
            moved[role] = {"max_displacement": float(farthest)}
            if role in slots_for:
                moved[role]["slots"] = {
                    slot: {
                        "control_id": point.key,
                        "directly_written": role in selected,
                        "actual_delta": deltas[row, columns[point]].tolist(),
                        "displacement": float(distances[row, columns[point]]),
                        "target_error": float(errors[row, columns[point]]),
                    }
                    for slot, point in slots.items()
                }
        others = {r: own["max_displacement"] for r, own in moved.items() if r not in selected}
        still = {role: distance for role, distance in others.items() if distance <= _THRESHOLD}
        return rounded(
            {
                "frame": edit.posed[row],
                "direct_roles": {role: moved[role] for role in selected},
                "coupled_roles": {role: moved[role] for role in others if role not in still},
                "below_threshold_roles": list(still),
                "max_below_threshold_displacement": max(still.values(), default=0.0),
                "max_unselected_displacement": max(others.values(), default=0.0),
            }
        )

    impact: Result = {
        "schema_version": 1,
        "basis": "Point positions before the edit against those read after its commit.",
        "coordinate_space": "world positions in native scene units",
        "distance_metric": "Euclidean",
        "reporting_threshold": _THRESHOLD,
        "threshold_purpose": "It sorts this report, and is no safety limit.",
        "selected_roles": selected,
        "direct_point_writes": len(edit.posed) * sum(len(roles.points[r]) for r in selected),
        "scope": "Points on the edited frames. Joints and in-betweens are not listed.",
    }
    room -= size(impact)
    for slots_for in (list(roles.points), selected, []):
        rows = range(len(edit.posed))
        impact["frames"] = take_fitting((of_frame(row, slots_for) for row in rows), room)
        if len(impact["frames"]) == len(rows):
            break
        note_omitted(impact, "slots", "Edit fewer frames at a time to have every slot listed.")
    else:
        note_omitted(impact, "frames", f"Only the first {len(impact['frames'])} are listed.")
    return impact
