"""Cascadeur's part of the demo: key an object, move it and read it back."""

from motion_broker.cli.demo import Demo


async def demonstrate(demo: Demo) -> None:
    info = (await demo.call("get_scene_info")).data
    demo.say(f"Scene {info['scene_name']} has {info['object_count']} objects.")
    cube = {"scene": info["scene_name"], "object": "Cube", "frame": 12}
    await demo.call("set_keyframe", **cube)
    moved = (await demo.call("set_transform", **cube, position=[40, 100, 0])).data
    before, after = ([round(x, 1) for x in moved[key]["position"]] for key in ("before", "after"))
    demo.say(f"Keyed Cube at frame 12 and moved it from {before} to {after}.")
    await demo.time_calls("get_transform", object="Cube")
