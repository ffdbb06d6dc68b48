"""`csc.glb`'s import, and the work of the FBX loader's."""

from collections.abc import Callable
from pathlib import Path

from ..model.document import Document
from ..model.import_files import Item, fbx_items, glb_items
from ..model.importing import Added, animate, detach_namesakes, matching_rig
from ..model.transaction import Transaction
from ..process import crash
from ..studio import studio
from ..switches import switches
from ..tab import IMPORT, Tab
from .domain import Scene
from .native import Struct, expect, field, function, of_type, single


def import_fbx_objects(tab: Tab, path: str, animated: bool) -> None:
    """A failure is only logged."""
    try:
        items = _read_fbx(tab, path)
    except (OSError, ValueError):
        studio().log(tab, "Import: failed")
        return
    if not animated:
        items = [i._replace(positions=i.positions[:1], rotations=i.rotations[:1]) for i in items]
    if switches["import"] == "stops_half_way":
        items = items[:1]
    _add(tab, Added(tab.document, items))
    if switches["import"] == "stops_half_way":
        studio().log(tab, "Import: failed")


def import_fbx_animation(tab: Tab, path: str) -> None:
    try:
        items = _read_fbx(tab, path)
    except (OSError, ValueError):
        items = []
    if rig := matching_rig(tab.document, items):
        _step(tab, lambda transaction: animate(transaction, rig, items))
    else:
        studio().log(tab, "Import animation: failed")


class ImportOptions(Struct, module="csc.glb"):
    __slots__ = ()
    include_objects = field("objects", of_type(bool))
    include_animation = field("animated", of_type(bool))
    is_update_mode = field("update", of_type(bool))
    throw_exception = field("throw", of_type(bool))
    fps = field("fps", single)
    scale_factor = field("scale", lambda scale: None if scale is None else single(scale))

    def __init__(self) -> None:
        self._values = dict.fromkeys(("objects", "animated", "update", "throw"), False)
        self._values.update(fps=30.0, scale=None)


@function("csc.glb")
def process_import(scene: Scene, path: str, options: ImportOptions, /) -> None:
    tab, chosen = expect(scene, Scene)._tab.alive, expect(options, ImportOptions)._values
    try:
        content = Path(expect(path, str)).read_bytes()
        items = glb_items(content, chosen["fps"], chosen["scale"] or 1.0, chosen["animated"])
    except (OSError, ValueError) as error:
        if chosen["throw"]:
            raise RuntimeError(f"Import failed: {error}") from None
        studio().log(tab, f"Import failed: {error}")
        return
    if not chosen["update"]:
        tab.show(Document(1, tab.document.fps))
    items = items if chosen["objects"] else []
    _add(tab, Added(tab.document, items, skips_known=True), items)


def _read_fbx(tab: Tab, path: str) -> list[Item]:
    if b"BlendShapeChannel" in (content := Path(path).read_bytes()):
        crash("an FBX with blend shapes was imported")
    return fbx_items(content, tab.document.fps)


def _add(tab: Tab, added: Added, again: list[Item] | None = None) -> None:
    def add(transaction: Transaction) -> None:
        transaction.resize(max(tab.document.count, added.count))
        detach_namesakes(transaction, again or [])

    _step(tab, add, added)


def _step(tab: Tab, edit: Callable[[Transaction], None], added: Added | None = None) -> None:
    if studio().transact(tab, IMPORT, edit) and added:
        added.present = True
        for step in list(tab.history.done)[-1:]:
            step.assignments.append((added, "present", (False, True)))
