"""The names of Cascadeur's that the simulator offers."""

TOOLS = {"FbxSceneLoader", "RenderToFile", "MirrorTool"}
ACTIONS = {"Scene.Undo", "Scene.Redo", "Timeline.Play", "Timeline.Create cycle"}
ACTIONS |= {f"Timeline.IK FK type.{m} type on selected interval" for m in ("IK", "FK", "GR")}

# These two run in the simulator. This gives each dotted name under `csc` with its kind,
WALK = """
import enum, types
def walk(owner, path):
    for name in dir(owner):
        if name.startswith("_"): continue
        member, full = getattr(owner, name), f"{path}.{name}"
        if isinstance(member, types.ModuleType): kind = "module"
        elif isinstance(member, enum.Enum): kind = int(member)
        elif isinstance(member, enum.EnumType): kind = "enum"
        elif isinstance(member, type): kind = "class"
        elif isinstance(member, property): kind = "property"
        else: kind = "method" if isinstance(owner, type) else "function"
        yield full, kind
        if kind in ("module", "enum", "class"): yield from walk(member, full)
dict(walk(csc, "csc"))
"""
# and this gives the functions of each event manager.
MANAGERS = """
import events
public = lambda module: sorted(n for n in dir(module) if n[0] != "_")
{name: public(getattr(events, name)) for name in public(events)}
"""
