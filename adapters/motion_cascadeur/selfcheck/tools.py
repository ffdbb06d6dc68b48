"""The Cascadeur tools that need no character."""

import os

from motion_broker.selfcheck.trial import Skipped, Trial, expect

_CUT_SHORT = "wrote only part of"
"""The broker's words for a file that does not end as its format should."""


async def check_scene(trial: Trial, obstacle: str | None) -> None:
    call = trial.call
    with trial.checking("get_scene_info and get_objects agree"):
        count = (await call("get_scene_info"))["object_count"]
        total = (await call("get_objects"))["total"]
        expect(count == total, f"They count {count} and {total} objects.")
    with trial.checking("save_scene_copy writes a file that open_scene knows as this tab"):
        if obstacle is not None:  # An empty scene's file can be too small to pass for one.
            raise Skipped(obstacle)
        copy = str(trial.folder / "copy.casc")
        await call("save_scene_copy", destination=copy)
        paths = {s["scene_id"]: s["path"] for s in (await trial.survey())["scenes"]}
        # Or else open_scene would leave a second tab behind.
        expect(paths[trial.scene_id].endswith("copy.casc"), "The tab did not take the new path.")
        opened = await call("open_scene", path=copy)
        expect(opened["scene_id"] == trial.scene_id, "It opened another tab.")
    with trial.checking("cascadeur_save_scene replaces the tab's file, and leaves no other"):
        if obstacle is not None:
            raise Skipped(obstacle)
        own = trial.folder / "copy.casc"
        os.utime(own, (0, 0))
        before = set(trial.folder.iterdir())
        saved = await call("cascadeur_save_scene")
        now = own.stat()
        expect(now.st_mtime and now.st_size == saved["bytes"], "The file was not written.")
        expect(set(trial.folder.iterdir()) == before, "It left a copy of the earlier file.")
    with trial.checking("capture_viewport gives a picture of the size asked for"):
        shot = await call("capture_viewport", width=320, height=180)
        size = shot["width"], shot["height"]
        expect(size == (320, 180), f"The picture is {size}.")


async def check_exports(trial: Trial, obstacle: str | None) -> None:
    for tool, name, options in (
        ("export_fbx", "ascii.fbx", {}),
        ("export_fbx", "binary.fbx", {"mode": "binary"}),
        ("export_glb", "scene.glb", {}),
    ):
        with trial.checking(f"{tool} writes {name}"):
            if obstacle is not None:
                raise Skipped(obstacle)
            if not (await trial.call("get_fbx_export_status"))["export_available"]:
                raise Skipped("The licence allows no export.")
            written = await trial.call(tool, output_path=str(trial.folder / name), **options)
            size = (trial.folder / name).stat().st_size
            expect(0 < size == written["bytes"], f"The file has {size} bytes.")
        outcome = trial.checks[-1]
        is_cut_short = _CUT_SHORT in outcome.get("detail", "")
        if tool == "export_fbx":
            ending = "unknown" if is_cut_short else "standard"
            was_written = is_cut_short or outcome["status"] == "passed"
            fact = f"{name.removesuffix('.fbx')}_fbx_ending"
            trial.answers[fact] = ending if was_written else Skipped("No file was exported.")
        # A second export after one that wrote nothing has hung the app.
        if outcome["status"] == "failed" and not is_cut_short:
            obstacle = "An earlier export failed."
    with trial.checking("export_fbx writes one character's range, and puts the selection back"):
        if obstacle is not None or outcome["status"] == "skipped":
            raise Skipped(obstacle or "The licence allows no export.")
        scene = await trial.call("cascadeur_get_scene")
        if not scene["characters"] or scene["frame_count"] < 3:
            raise Skipped("It needs a character and three frames.")
        await trial.call(
            "export_fbx",
            output_path=str(trial.folder / "part.fbx"),
            character_id=scene["characters"][0]["character_id"],
            options={"start_frame": 1, "end_frame": 2},
            mode="binary",
        )
        selection = (await trial.call("cascadeur_get_scene"))["selection"]
        expect(selection == scene["selection"], f"The selection is now {selection}.")
