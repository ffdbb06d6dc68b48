"""Find what a lever names."""

from ..api.view import View
from ..model.document import Attribute, Document, Node
from ..model.tracks import Track
from ..studio import studio
from ..tab import Tab

TabKey = View | str | int | None


def find_tab(key: TabKey) -> Tab:
    """A tab by view, name, path or opening order; by default the active one."""
    if isinstance(key, View):
        return key._tab
    if isinstance(key, int):
        return studio().tabs[key]
    for tab in studio().tabs:
        if tab is studio().active if key is None else key in (tab.name, tab.path):
            return tab
    raise LookupError(f"no tab {key!r} among {[tab.name for tab in studio().tabs]}")


def find_node(document: Document, key: str) -> Node:
    for node in document.nodes.values():
        if key in (node.name, node.id):
            return node
    raise LookupError(f"no object {key!r}")


def find_track(document: Document, key: str) -> Track:
    """A track by name or id, or that of an object."""
    named = (track for track in document.tracks.values() if key in (track.name, track.id))
    if track := next(named, None) or find_node(document, key).track:
        return track
    raise LookupError(f"{key!r} is on no track")


def find_attribute(document: Document, name: str, data: str) -> Attribute:
    node = find_node(document, name)
    if attribute := (node.data | node.settings).get(data):
        return attribute
    raise LookupError(f"{name} has no {data!r}, only {[each.name for each in node.attributes]}")
