"""Bringing the whole clip up to date for a file. Only a write may, as it is an Undo step."""

from ..frames import frame_count
from ..native import modify
from ..replies import Result
from ..tab import Tab
from .marks import frames_in_doubt

LEFT_ALONE = "Undo and Redo were left alone."


def refresh_for_file(tab: Tab) -> Result:
    """Gives the fields that tell the caller how it went."""
    if not frames_in_doubt(tab, [0, frame_count(tab.scene) - 1]):
        return {"history": LEFT_ALONE}
    try:
        modify(tab.scene, "Refresh frames", lambda model, updater: None)  # Each begins with that.
    except RuntimeError as error:
        note = f"Cascadeur would not refresh the in-betweens ({error}). Call again."
        return {"history": LEFT_ALONE, "may_be_stale": True, "stale_note": note}
    return {"history": "The in-betweens were refreshed, which is an Undo step and clears Redo."}
