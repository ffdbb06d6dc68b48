"""A list of operations on a character, as one edit."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from itertools import takewhile
from typing import Any

from ..authoring.attaching import attach, follow_grips, note_grips
from ..authoring.clean import clean
from ..authoring.clip_edit import ClipEdit
from ..authoring.copying import copy, excerpt_of_other_tab
from ..authoring.cycles import loop, repeat
from ..authoring.keys import keys, named_tracks
from ..authoring.pose import moves_only_points, pose
from ..authoring.timing import retime, trim
from ..authoring.turns import Work
from ..context import TabContext
from ..editing.transaction import edit_handler
from ..failures import Mismatch, Refusal
from ..recording.subjects import Subject, character_subject, subjects_by_key, subjects_of
from ..replies import Result, size, take_fitting
from ..scene_objects import find_id

_OPERATIONS: dict[str, Callable[..., Work[Result]]] = {
    "pose": pose,
    "retime": retime,
    "trim": trim,
    "loop": loop,
    "repeat": repeat,
    "copy": copy,
    "attach": attach,
    "keys": keys,
    "clean": clean,
}
_RESULT_ROOM = 1050
"""With the broker's receipt, a reply then has at most 1,500 characters."""
_NOTE_LENGTH = 200


@edit_handler
def cascadeur_edit(
    context: TabContext, ops: list[Result], character_id: str | None = None
) -> Generator[None, None, Result]:
    character = context.tab.only_character(character_id)
    subjects = _subjects(context, character_subject(character), ops)
    edit = ClipEdit(context, "Edit", subjects, _tracks_in_reach(subjects, ops))
    done = yield from edit.run(_all_of(edit, ops))
    edit.notes[:] = [note[:_NOTE_LENGTH] for note in edit.notes]
    result: Result = {
        "character_id": character.key,
        "snapshot_id": edit.snapshot_id,
        "frame_count": edit.clip.count,
    }
    if held := [node.name for key in edit.grips for node in edit.clips[key].subject.track_of]:
        result["props_held"] = take_fitting(held, _NOTE_LENGTH)
    room = _RESULT_ROOM - size(result) - size(edit.notes)
    if size(done) > room:  # Those with the least to say go first.
        result["ops_done"] = dict(Counter(op["op"] for op in ops))
        numbered = [{"index": index, **own} for index, own in enumerate(done)]
        room -= size(result["ops_done"])
        kept = take_fitting(sorted(numbered, key=lambda own: -len(own)), room)
        done = sorted(kept, key=lambda own: own["index"])
    return result | {"ops": done}


def _subjects(context: TabContext, character: Subject, ops: list[Result]) -> list[Subject]:
    """The character, and then all else that these operations can change."""
    tab, object_ids = context.tab, list[Any]()
    for index, op in enumerate(ops):
        with _named(index, op):
            layers = [own.layer for own in named_tracks(context, character.key, op.get("tracks"))]
            layers += tab.scene.layers_viewer().layers_map().values() if op.get("all") else ()
            object_ids += (each for layer in layers for each in layer.obj_ids)
            if "object" in op:
                object_ids.append(find_id(tab.scene.model_viewer(), op["object"]))
    held = {key for key, grip in tab.grips.items() if grip.character_id == character.key}
    others = [
        *(subjects_of(tab.rigs, object_ids) if object_ids else ()),
        *(subjects_by_key(tab.rigs, held).values() if held else ()),
    ]
    return [character, *{own.key: own for own in others if own.key != character.key}.values()]


def _tracks_in_reach(subjects: list[Subject], ops: list[Result]) -> set[str] | None:
    """None for all. Poses by roles alone leave those without a Point, such as the fingers'."""
    if not all(op["op"] == "pose" and moves_only_points(op) for op in ops):
        return None
    others = (key for own in subjects[1:] for key in own.track_ids)
    return {*filter(None, subjects[0].point_tracks), *others}


def _all_of(edit: ClipEdit, ops: list[Result]) -> Work[list[Result]]:
    arguments = [{name: value for name, value in op.items() if name != "op"} for op in ops]
    for index, (op, own) in enumerate(zip(ops, arguments, strict=True)):
        if op["op"] == "copy":
            with _named(index, op):
                own["excerpt"] = yield from excerpt_of_other_tab(edit, op["source"], "only" in op)
    yield from note_grips(edit)
    done = []
    for index, (op, own) in enumerate(zip(ops, arguments, strict=True)):
        with _named(index, op):
            poses = takewhile(lambda later: later["op"] == "pose", ops[index:])
            edit.last_foreseen = max((later["frame"] for later in poses), default=0)
            earlier = len(edit.reshaped)
            done.append({"op": op["op"], **(yield from _OPERATIONS[op["op"]](edit, **own))})
            yield from follow_grips(edit, edit.reshaped[earlier:])
    return done


@contextmanager
def _named(index: int, op: Result) -> Iterator[None]:
    """Says which operation a failure is of."""
    where = f"ops[{index}] ({op['op']})"
    try:
        yield
    except Refusal as refusal:
        message = f"{where}: {refusal.message}"
        raise Refusal(refusal.code, message, **refusal.details, op_index=index) from refusal
    except Mismatch as miss:
        raise Mismatch(miss.code, f"{where}: {miss.message}") from miss
