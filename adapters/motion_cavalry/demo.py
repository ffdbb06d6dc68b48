"""Cavalry's part of the demo: an edit, a picture, a late write, and a graphic on footage."""

from typing import Any

from motion_broker.cli.demo import Demo

_BUILD = """
const disc = api.primitive("ellipse", "Disc");
api.set(disc, {"generator.radius": [260, 260], "material.materialColor": "#ff7a45"});
const title = api.create("textShape", "Title");
api.set(title, {text: "motion-broker", fontSize: 96, position: [-300, -330]});
[disc, title].join(" and ")
"""
_SLOW_EDIT = """
const until = Date.now() + 1500;
while (Date.now() < until) {}
api.primitive("star", "Late star")
"""


async def demonstrate(demo: Demo) -> None:
    built = await demo.call("cavalry_execute_script", code=_BUILD)
    demo.say(f"Created {built.text}.")
    demo.save_picture((await demo.call("cavalry_render_frame")).picture, "cavalry.png")
    await demo.time_calls("cavalry_execute_script", code="api.getFrame()")

    late = await demo.call_expecting_failure(
        "cavalry_execute_script", code=_SLOW_EDIT, timeout_s=0.5
    )
    demo.say(f"A 1.5 s script with a 0.5 s timeout: {late['execution_state']}.")
    outcome = await demo.call("get_outcome", request_id=late["request_id"], wait_s=30)
    scene = await demo.call("cavalry_get_scene")
    stars = sum(layer["name"] == "Late star" for layer in scene.data["layers"])
    demo.say(f"get_outcome, later: {outcome.data['execution_state']}. Stars it made: {stars}.")
    if "footage" in demo.handed_over:
        await _follow(demo, **demo.handed_over)


async def _follow(demo: Demo, footage: dict[str, Any], trajectory: str, follow: str) -> None:
    comp = {"resolution": footage["size"], "fps": footage["fps"], "endFrame": footage["end"]}
    await demo.call("cavalry_edit", ops=[{"op": "comp", "name": "Wave", "values": comp}])
    await demo.call("cavalry_import", path=footage["path"], sequence=True)
    ring = {"generator.radius": 17, "fill": "none", "stroke": "#e0218a", "stroke.width": 4}
    label = {"text": "Simulated apps", "fontSize": 15, "fill": "#2b303a", "position": [-228, 124]}
    columns = {"position.x": f"{follow}.x", "position.y": f"{follow}.y"}
    ops = [
        {"op": "create", "type": "textShape", "name": "Label", "values": label},
        {"op": "create", "type": "ellipse", "name": "Ring", "values": ring},
        {"op": "key", "layer": "Ring", "file": trajectory, "columns": columns},
    ]
    await demo.call("cavalry_edit", ops=ops)
    await demo.call("cavalry_render", path=str(demo.scratch / "follow.gif"))
    demo.say("Keyed a ring from that trajectory, over the playblast. No coordinate was passed.")
    demo.save_picture((demo.scratch / "follow.gif").read_bytes(), "follow.gif")
