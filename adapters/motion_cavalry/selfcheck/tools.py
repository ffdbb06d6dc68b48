"""Cavalry's tools, each judged by what another one then reads, or by the file that it leaves."""

from pathlib import Path
from typing import Any

import PIL.Image

from motion_broker.selfcheck.trial import Trial, expect
from motion_cavalry.selfcheck.following import follow_scratch

_ORANGE = (255, 136, 0)
_BEZIER = "cubic-bezier(0.8, 0, 0.9, 0.5)"
_BEZIER_HALFWAY = 38.1
"""Of 400."""
_BUILD: list[dict[str, Any]] = [
    {"op": "create", "type": "rectangle", "name": "Box", "values": {"fill": "#ff8800"}},
    {"op": "key", "layer": "Box", "frame": 0, "values": {"position.x": 0}, "easing": "SlowIn"},
    {"op": "key", "layer": "Box", "frame": 10, "values": {"position.x": 400}},
    {"op": "create", "type": "ellipse", "name": "Dot", "values": {"generator.radius": 2}},
    {"op": "create", "type": "duplicator", "name": "Dots", "values": {"position": [0, 300]}},
    {"op": "create", "type": "textShape", "name": "Title", "values": {"position": [0, -300]}},
    {"op": "create", "type": "group", "name": "Group"},
]
_FAIL_LATE: list[dict[str, Any]] = [
    {"op": "create", "type": "star", "name": "Star"},
    {"op": "set", "layer": "Star", "values": {"opacity": 900}},
]


async def check_tools(trial: Trial) -> None:
    await _editing(trial)
    await _lists(trial)
    await _pictures(trial)
    await _going_back(trial)


async def _layers(trial: Trial) -> dict[str, dict[str, Any]]:
    return {layer["name"]: layer for layer in (await trial.call("cavalry_get_scene"))["layers"]}


async def _editing(trial: Trial) -> None:
    call = trial.call
    with trial.checking("cavalry_edit builds what cavalry_get_scene reads"):
        await call("cavalry_edit", ops=_BUILD)
        missing = {op["name"] for op in _BUILD if "name" in op} - set(await _layers(trial))
        expect(not missing, f"The scene lacks {missing}.")
    with trial.checking("cavalry_get_keyframes and cavalry_get_values read eased keys"):
        keys = (await call("cavalry_get_keyframes", layer="Box", attr="position.x"))["keyframes"]
        found = [(key["time"], key["value"]) for key in keys]
        expect(found == [(0, 0), (10, 400)], f"The keys are {found}.")
        read = await call("cavalry_get_values", layer="Box", frame=5, attrs=["position.x"])
        halfway = read["values"]["position.x"]
        expect(0 < halfway < 199, f"After a slow start, half the time gave {halfway} of 400.")
    with trial.checking("An easing that cavalry_get_keyframes reads gives the same motion again"):
        await _copy_easing(trial)
    with trial.checking("cavalry_describe_layer and cavalry_lookup_enum agree on a label"):
        described = await call("cavalry_describe_layer", layer="Box", match="blendMode")
        labels = described["attributes"][0]["labels"]
        label = (await call("cavalry_lookup_enum", layer="Box", attr="blendMode", value=3))["label"]
        expect(label and label == labels["3"], f"They gave {labels.get('3')} and {label}.")
    with trial.checking("cavalry_connect, cavalry_set_distribution and cavalry_parent"):
        await call("cavalry_connect", **{"from": "Dot", "to": "Dots", "toAttr": "shapes"})
        after = (await call("cavalry_set_distribution", layer="Dots", type="circle"))["after"]
        expect(after == "circleDistribution", f"The distribution is {after}.")
        await call("cavalry_parent", child="Title", target="Group")
        layers = await _layers(trial)
        expect(layers["Title"].get("parent") == layers["Group"]["id"], "Title is not in Group.")
    with trial.checking("A cavalry_edit that fails part-way is undone"):
        before = await _layers(trial)
        ops = [{"op": "set", "layer": "Box", "values": {"opacity": 30}}, *_FAIL_LATE]
        await trial.must_fail("rolled_back", "cavalry_edit", ops=ops)
        expect(await _layers(trial) == before, "The scene is not as it was.")
    with trial.checking("cavalry_execute_script gives a value, its console and its error"):
        text = (await call("cavalry_execute_script", code="console.log('Проба'); 6 * 7"))["text"]
        expect(text == "[console]\nПроба\n\n42", f"It gave {text!r}.")  # noqa: RUF001
        await trial.must_fail("failed", "cavalry_execute_script", code="throw 'On purpose'")
    with trial.checking("cavalry_api_search lists the live API"):
        found = (await call("cavalry_api_search", pattern="^createComp$"))["functions"]
        expect(found == ["createComp (function)"], f"It found {found}.")


async def _copy_easing(trial: Trial) -> None:
    def keys(layer: str, **easing: str) -> list[dict[str, Any]]:
        return [
            {"op": "create", "type": "null", "name": layer},
            {"op": "key", "layer": layer, "frame": 0, "values": {"position.x": 0}, **easing},
            {"op": "key", "layer": layer, "frame": 10, "values": {"position.x": 400}},
        ]

    await trial.call("cavalry_edit", ops=keys("Eased", easing=_BEZIER))
    read = await trial.call("cavalry_get_keyframes", layer="Eased", attr="position.x")
    easing = read["keyframes"][0].get("easing")
    expect(easing, f"No easing was read: {read['keyframes'][0]}.")
    await trial.call("cavalry_edit", ops=keys("Copy", easing=easing))
    for layer in ("Eased", "Copy"):
        read = await trial.call("cavalry_get_values", layer=layer, frame=5, attrs=["position.x"])
        halfway = read["values"]["position.x"]
        expect(abs(halfway - _BEZIER_HALFWAY) < 1, f"At half time, {layer} is at {halfway}.")


def _connect(source: str, target: str, attr: str) -> dict[str, str]:
    return {"op": "connect", "from": source, "to": target, "toAttr": attr}


async def _lists(trial: Trial) -> None:
    call = trial.call
    with trial.checking("A cavalry_edit that fails after changing a list of filters restores it"):
        kinds = {"First": "blurFilter", "Second": "dropShadowFilter", "Third": "blurFilter"}
        made = [{"op": "create", "type": kind, "name": name} for name, kind in kinds.items()]
        await call(
            "cavalry_edit",
            ops=[*made, *(_connect(n, "Title", "filters") for n in ("First", "Second"))],
        )
        before = await _layers(trial)
        expect(len(before["Title"].get("connectionsIn", ())) == 2, "Title lacks its two filters.")
        for change in (
            _connect("Third", "Title", "filters.0"),
            {"op": "disconnect", "to": "Title", "toAttr": "filters.0"},
            _connect("Box", "Dots", "shapes"),
        ):
            await trial.must_fail("rolled_back", "cavalry_edit", ops=[change, *_FAIL_LATE])
            expect(await _layers(trial) == before, f"The scene is not as it was before {change}.")
    with trial.checking("cavalry_edit connects a shader, and disconnects it by the same name"):
        shaders = "material.colorShaders"
        ramp = {"op": "create", "type": "gradientShader", "name": "Ramp"}
        await call("cavalry_edit", ops=[ramp, _connect("Ramp", "Dot", shaders)])
        expect((await _layers(trial))["Ramp"].get("connectionsOut"), "The shader feeds nothing.")
        await call("cavalry_edit", ops=[_connect("Ramp", "Dot", shaders) | {"op": "disconnect"}])
        left = (await _layers(trial))["Ramp"].get("connectionsOut")
        expect(not left, f"The shader still feeds {left}.")


def _is_orange_in_the_middle(path: Path | str) -> bool:
    with PIL.Image.open(path) as picture:
        middle: Any = picture.convert("RGB").getpixel((picture.width // 2, picture.height // 2))
    # Colour management may shift it a little.
    return all(abs(got - wanted) < 40 for got, wanted in zip(middle, _ORANGE, strict=True))


async def _pictures(trial: Trial) -> None:
    call, folder = trial.call, trial.folder
    with trial.checking("cavalry_render_frame shows the frame that is asked for"):
        for frame, is_in_the_middle in ((0, True), (10, False)):
            picture = (await call("cavalry_render_frame", frame=frame, scale=0.2))["picture"]
            is_right = _is_orange_in_the_middle(picture) == is_in_the_middle
            expect(is_right, f"At frame {frame} the box is in the wrong place.")
    with trial.checking("cavalry_contact_sheet draws several frames"):
        frames = (await call("cavalry_contact_sheet", frames=[0, 10]))["frames"]
        expect(frames == [0, 10], f"It drew the frames {frames}.")
    with trial.checking("cavalry_render writes a sequence, under a name that is not Latin"):
        await call("cavalry_render", path=str(folder / "кадр.png"), start=0, end=1, scale=0.2)
        expect(_is_orange_in_the_middle(folder / "кадр.00000.png"), "Frame 0 shows no box.")
    with trial.checking("cavalry_render writes a movie"):
        await call("cavalry_render", path=str(folder / "clip.mp4"), start=0, end=1, scale=0.2)
        expect((folder / "clip.mp4").read_bytes()[4:8] == b"ftyp", "The file is not an MP4.")
    with trial.checking("cavalry_import adds an image"):
        PIL.Image.new("RGB", (8, 8), "blue").save(folder / "blue.png")
        added = (await call("cavalry_import", path=str(folder / "blue.png")))["layers"]
        present = {layer["id"] for layer in (await _layers(trial)).values()}
        expect(added and present.issuperset(added), f"The scene lacks {added}.")


async def _going_back(trial: Trial) -> None:
    call, scratch = trial.call, str(trial.folder / "scratch.cv")
    with trial.checking("Unsaved changes are noticed, also after a checkpoint"):
        await call("cavalry_save_scene")
        await call("cavalry_edit", ops=[{"op": "create", "type": "group", "name": "Unsaved"}])
        await call("cavalry_take_checkpoint")
        code = await trial.must_fail("not_started", "cavalry_open_scene", path=scratch)
        expect(code == "UNSAVED_CHANGES", f"Opening a file was refused with {code}.")
    with trial.checking("cavalry_restore_checkpoint brings back a deleted layer"):
        deleted = await call("cavalry_edit", ops=[{"op": "delete", "layer": "Box"}])
        expect("Box" not in await _layers(trial), "The layer was not deleted.")
        await call("cavalry_restore_checkpoint", checkpoint=deleted["checkpoint"])
        await follow_scratch(trial)
        expect("Box" in await _layers(trial), "The layer did not come back.")
    with trial.checking("cavalry_open_scene gives what cavalry_save_scene wrote"):
        await call("cavalry_open_scene", path=scratch, discard_unsaved=True)
        await follow_scratch(trial)
        names = set(await _layers(trial))
        expect("Box" in names and "Unsaved" not in names, f"The file holds {sorted(names)}.")
