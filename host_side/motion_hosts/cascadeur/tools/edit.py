"""A list of operations on a character, as one edit."""

from collections import Counter
from collections.abc import Callable, Generator

from ..authoring.clip_edit import ClipEdit
from ..authoring.pose import pose
from ..authoring.turns import Work
from ..context import TabContext
from ..editing.transaction import edit_handler
from ..failures import Mismatch, Refusal
from ..recording.subjects import character_subject
from ..replies import Result, size, take_fitting

_OPERATIONS: dict[str, Callable[..., Work[Result]]] = {
    "pose": pose,
}
_RESULT_ROOM = 1050
"""With the broker's receipt, a reply then has at most 1,500 characters."""
_NOTE_LENGTH = 200


@edit_handler
def cascadeur_edit(
    context: TabContext, ops: list[Result], character_id: str | None = None
) -> Generator[None, None, Result]:
    character = context.tab.only_character(character_id)
    edit = ClipEdit(context, "Edit", [character_subject(character)])
    done = yield from edit.run(_all_of(edit, ops))
    edit.notes[:] = [note[:_NOTE_LENGTH] for note in edit.notes[:2]]
    result = {
        "character_id": character.key,
        "snapshot_id": edit.snapshot_id,
        "frame_count": edit.clip.count,
    }
    room = _RESULT_ROOM - size(result) - size(edit.notes)
    if size(done) > room:  # Those with the least to say go first.
        result["ops_done"] = dict(Counter(op["op"] for op in ops))
        numbered = [{"index": index, **own} for index, own in enumerate(done)]
        room -= size(result["ops_done"])
        kept = take_fitting(sorted(numbered, key=lambda own: -len(own)), room)
        done = sorted(kept, key=lambda own: own["index"])
    return result | {"ops": done}


def _all_of(edit: ClipEdit, ops: list[Result]) -> Work[list[Result]]:
    done = []
    for index, fields in enumerate(map(dict, ops)):
        name = fields.pop("op")
        try:
            done.append({"op": name, **(yield from _OPERATIONS[name](edit, **fields))})
        except Refusal as refusal:
            message = f"ops[{index}] ({name}): {refusal.message}"
            raise Refusal(refusal.code, message, **refusal.details, op_index=index) from refusal
        except Mismatch as miss:
            raise Mismatch(miss.code, f"ops[{index}] ({name}): {miss.message}") from miss
    return done
