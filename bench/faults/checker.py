"""Compares what each caller was told with what the apps really applied."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

NO_REPLY = "no_reply"


class Applied(NamedTuple):
    number: int
    place: str


@dataclass(slots=True)
class Edit:
    """One intended edit, however many calls it took."""

    number: int
    place: str
    told: list[str] = field(default_factory=list)
    """The state that each call for it ended with."""
    request_id: str | None = None
    looked_up: str | None = None
    """What get_outcome said of it in the end."""
    app_died: bool = False
    follows: int | None = None
    """An edit that the same agent sent just before it, without waiting."""


def find_violations(edits: list[Edit], applied: list[Applied]) -> dict[str, list[Edit]]:
    places = defaultdict(list)
    for number, place in applied:
        places[number].append(place)
    order = {number: index for index, (number, _) in enumerate(applied)}

    violations = defaultdict(list)
    for edit in edits:
        runs = places[edit.number]
        heard = {*edit.told, edit.looked_up} - {None}
        broken = {
            "doubled": len(runs) > 1,
            "lost": "completed" in heard and not runs,
            "ghost": runs and (edit.looked_up == "not_started" or {*edit.told} == {"not_started"}),
            "misplaced": any(place != edit.place for place in runs),
            "unsettled": edit.looked_up == "outcome_unknown" and not edit.app_died,
            "reordered": runs
            and edit.follows in order
            and order[edit.follows] > order[edit.number],
            "failed": heard - {"completed", "not_started", "outcome_unknown", NO_REPLY},
        }
        for kind, is_broken in broken.items():
            if is_broken:
                violations[kind].append(edit)
    return dict(violations)
