"""Cascadeur's part of the demo: move an object, animate a wave, and film it."""

from motion_broker.cli.demo import Demo

_CAMERA = {"camera": "three_quarter", "size": [480, 270]}
_LAST = 48
_WAVE = {10: [-42, 135, 25], 17: [-22, 168, 18], 24: [-55, 150, 12], 31: [-22, 168, 18]}
_WAVE |= {38: [-50, 135, 22]}


async def demonstrate(demo: Demo) -> None:
    info = (await demo.call("get_scene_info")).data
    demo.say(f"Scene {info['scene_name']} has {info['object_count']} objects.")
    cube = {"scene": info["scene_name"], "object": "Cube", "frame": 12}
    await demo.call("set_keyframe", **cube)
    moved = (await demo.call("set_transform", **cube, position=[40, 100, 0])).data
    before, after = ([round(x, 1) for x in moved[key]["position"]] for key in ("before", "after"))
    demo.say(f"Keyed Cube at frame 12 and moved it from {before} to {after}.")
    await demo.call("undo_edit")
    await demo.time_calls("get_transform", object="Cube")

    poses = [
        {"op": "pose", "frame": f, "roles": {"right_hand": {"at": at}}} for f, at in _WAVE.items()
    ]
    clear = {"op": "keys", "action": "delete", "start": 1, "end": _LAST - 1}
    rest = {"op": "pose", "frame": _LAST, "from_frame": 0}
    await demo.call("cascadeur_edit", ops=[rest, clear, *poses])
    shot = {**_CAMERA, "end": _LAST}
    film = await demo.call("cascadeur_playblast", path=str(demo.scratch / "wave.png"), **shot)
    table = str(demo.scratch / "wave.csv")
    await demo.call("cascadeur_get_motion", roles=["right_hand"], path=table, **shot)
    demo.say("Animated a wave, and wrote its playblast and the hand's trajectory from one camera.")
    demo.handed_over |= {"footage": film.data, "trajectory": table, "follow": "right_hand"}
