"""Changes in an animator's terms: roles, props, frames and centimetres."""

import math
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

from ..failures import Refusal
from ..recording.attributes import ANGLES, Attribute
from ..replies import Result
from ..rig.character import memberships, rig_infos
from ..rig.hands import hands_of
from ..rig.roles import roles_of
from ..seen.changes import BAKED, HOLDS, KEY, SCENE, Change
from ..tab import Tab
from ..tracks import Track

_FRAMES_LISTED = 60
_FRAMES_SAID = 6
_TEXT_LENGTH = 200

Entry = tuple[Result, list[Change]]
"""What is told, and the changes that it sums up."""


class Wording:
    """For one turn of the app."""

    def __init__(self, tab: Tab) -> None:
        self._tab, self._outline = tab, tab.watch.outline
        self._tracks: dict[str, Result] = {}

    def entries(self, changes: Iterable[Change]) -> list[Entry]:
        """One for each author, kind of change and role, object or track."""
        changes = sorted(changes, key=lambda change: (not _comes_or_goes(change), change.serial))
        leaders = {(c.channel[1], c.by): c for c in changes if _comes_or_goes(c)}
        groups: dict[Any, list[Change]] = defaultdict(list)
        for change in changes:
            # An object's parent and track come and go with it, as a track's lock does.
            is_part = change.track == SCENE and not _comes_or_goes(change)
            leader = leaders.get((change.channel[1], change.by), change) if is_part else change
            groups[self._group(leader)].append(change)
        return [({**self._describe(own), "by": own[0].by.name}, own) for own in groups.values()]

    def _group(self, change: Change) -> Any:
        if change.track == SCENE:
            return change.serial
        if (attribute := change.attribute) is None:
            return change.by, change.track, change.channel, repr((change.old, change.new))
        part = self._parts.get(attribute.node.key, {})
        whose = (part["character_id"], part["role"]) if "role" in part else attribute.node.key
        return change.by, whose, attribute.name

    def _describe(self, changes: list[Change]) -> Result:
        first = changes[0]
        if first.track == SCENE:
            return self._of_outline(first)
        frames = sorted({change.frame for change in changes})
        when: Result = {"frames": frames[:_FRAMES_LISTED]}
        if len(frames) > _FRAMES_LISTED:
            when |= {"frame_count": len(frames), "last_frame": frames[-1]}
        if first.attribute:
            return self._of_values(changes) | when
        if first.channel != HOLDS:
            values = {"old": _short(first.old), "new": _short(first.new)}
            return {"what": first.channel, **self._track(first.track), **when, **values}
        if KEY in (first.old, first.new):
            what = "keys_added" if first.new == KEY else "keys_removed"
        else:
            what = "baked" if first.new == BAKED else "unbaked"
        return {"what": what, **self._track(first.track), **when}

    def _of_values(self, changes: list[Change]) -> Result:
        """By the largest of them. A role's centre speaks for it, unless it has hardly moved."""

        def weight(change: Change) -> float:
            assert change.attribute is not None
            is_centre = self._parts.get(change.attribute.node.key, {}).get("slot") == "center"
            return math.dist(change.old, change.new) * (2 if is_centre else 1)

        most = max(changes, key=weight)
        attribute, (old, new) = most.attribute, (most.old, most.new)
        assert attribute is not None
        where = self._parts.get(attribute.node.key, {}) | {"object": self._name_of(attribute)}
        if attribute.kind is ANGLES:
            old, new = ([math.degrees(angle) for angle in own] for own in (old, new))
            degrees = max(abs(a - b) for a, b in zip(old, new, strict=True))
            told: Result = {"what": "turned", **where, "degrees": round(degrees, 2)}
        elif attribute.name.endswith("_position") and attribute.kind.width == 3:
            told = {"what": "moved", **where, "distance_cm": round(math.dist(old, new), 3)}
            if attribute.name == "local_position" and attribute.node.parent_key:
                told["space"] = "local"
        else:
            told = {"what": "value", **where, "channel": _short(attribute.name)}
        old, new = (_numbers(attribute, own) for own in (old, new))
        return told | {"frame": most.frame, "old": old, "new": new}

    def _of_outline(self, change: Change) -> Result:
        (trait, key), old, new = change.channel, _short(change.old), _short(change.new)
        if trait == "frame_count":
            return {"what": trait, "old": old, "new": new}
        if trait == "locked":
            return {"what": "locked" if new else "unlocked", **self._track(key)}
        if trait in ("object", "track_name"):
            kind = trait.removesuffix("_name")
            if old is None or new is None:
                what = "added" if old is None else "removed"
                return {"what": what if kind == "object" else f"track_{what}", kind: old or new}
            return {"what": "renamed", kind: new, "old": old, "new": new}
        named = "object" if trait == "parent" else "track_name"
        old, new = (_short(self._outline.get((named, own), own)) for own in (old, new))
        name = _short(self._outline.get(("object", key), key))
        return {"what": trait, "object": name, "old": old, "new": new}

    def _name_of(self, attribute: Attribute) -> str:
        """As it is now, if the object is still there."""
        node = attribute.node
        name = self._model.get_object_name(node.id) if node.id in self._objects else node.name
        return str(name[:_TEXT_LENGTH])

    def _track(self, key: str) -> Result:
        """With the roles or the one prop on it."""
        if key not in self._tracks:
            told: Result = {"track": key}
            self._tracks[key] = told
            known = self._tab.watch.tracks.get(key)
            if known and known.id in self._layers:
                track = Track(self._tab.scene, known.id)
                told["track"], ids = _short(track.name), list(track.layer.obj_ids)
                parts = [self._parts.get(each.to_string(), {}) for each in ids]
                if roles := sorted({part["role"] for part in parts if "role" in part}):
                    told["character_id"] = next(p["character_id"] for p in parts if "role" in p)
                    told |= {"role": roles[0]} if len(roles) == 1 else {"roles": roles}
                elif len(ids) == 1:
                    told["object"] = _short(self._model.get_object_name(ids[0]))
        return self._tracks[key]

    @cached_property
    def _model(self) -> Any:
        return self._tab.scene.model_viewer()

    @cached_property
    def _objects(self) -> set[Any]:
        return set(self._model.get_objects())

    @cached_property
    def _layers(self) -> Any:
        return self._tab.scene.layers_viewer().layers_map()

    @cached_property
    def _parts(self) -> dict[str, Result]:
        """By object, its place in a character."""
        parts: dict[str, Result] = {}
        for key, members in memberships(self._tab.scene, rig_infos(self._tab.scene)).items():
            whose = {"character_id": key}
            parts |= {each.to_string(): whose for each in members.owned}
            with suppress(Refusal):  # With no roles, objects go by their names.
                character = self._tab.rigs.with_members(key, members)
                for role, slots in roles_of(character).points.items():
                    parts |= {p.key: whose | {"role": role, "slot": s} for s, p in slots.items()}
                for side, segments in hands_of(character).items():
                    hand = whose | {"role": f"{side}_hand"}
                    parts |= {j.key: hand | {"finger": name} for name, j in segments.items()}
        return parts


def sentence(told: Result) -> str:
    """For an entry about a track, such as "artist moved head at frame 10 by 2.0 cm, from…"."""
    frames, what = told["frames"], told["what"]
    listed = ", ".join(map(str, frames[:_FRAMES_SAID])) + "…" * (len(frames) > _FRAMES_SAID)
    when = f"at frame{'s' * (len(frames) > 1)} {listed}"
    values = f"from {told.get('old')} to {told.get('new')}"
    if "frame" in told:
        part = told.get("slot") or told.get("finger")
        whose = f"{told['role']}.{part}" if part else told["object"]
        if what == "value":
            return f"{told['by']} changed {told['channel']} of {whose} {when}, {values}"
        amount = f"{told['distance_cm']} cm" if what == "moved" else f"{told['degrees']} degrees"
        return f"{told['by']} {what} {whose} {when} by {amount}, {values}"
    if "old" in told:
        return f"{told['by']} changed the {what} of track {told['track']} {when}, {values}"
    verb = {"keys_added": "keyed", "keys_removed": "deleted the key of"}.get(what, what)
    return f"{told['by']} {verb} track {told['track']} {when}"


def _comes_or_goes(change: Change) -> bool:
    is_name = change.track == SCENE and change.channel[0] in ("object", "track_name")
    return is_name and None in (change.old, change.new)


def _numbers(attribute: Attribute, numbers: list[float]) -> Any:
    if attribute.kind.width == 1:
        return (
            round(value, 4) if type(value := attribute.kind.to_native(numbers)) is float else value
        )
    return [round(number, 3) + 0.0 for number in numbers]


def _short(value: Any) -> Any:
    return value[:_TEXT_LENGTH] if isinstance(value, str) else value
